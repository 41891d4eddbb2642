#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/model/event_table.hpp"
#include "trace/report/layout.hpp"

namespace plenum::trace {

/// Accesses by object, rank and time, at a resolution that fits the page.
class Histories {
 public:
  explicit Histories(const PageLayout& layout);

  void add(const EventTable& table);
  /// Writes `cells`, `cell_seconds` and `heat`, and says in `aggregated` what it has merged.
  void write(JsonWriter& json, std::vector<std::string>& aggregated) const;

 private:
  struct Tally {
    std::uint64_t reads = 0;
    std::uint64_t writes = 0;
    std::uint64_t remote = 0;
    std::int64_t waited_ns = 0;

    void add(Kind kind, Reach reach, std::uint64_t count, std::int64_t duration_ns);
    void add(const Tally& other);
    bool empty() const { return reads + writes == 0 && waited_ns == 0; }
    void write(JsonWriter& json) const;
  };

  void write_cells(JsonWriter& json, std::vector<std::string>& aggregated) const;
  void write_heat(JsonWriter& json) const;

  const PageLayout& layout_;
  TimeBins bins_;
  std::size_t bands_;
  std::size_t places_;        // object lanes times bands
  std::vector<Tally> cells_;  // by time and place
};

}  // namespace plenum::trace
