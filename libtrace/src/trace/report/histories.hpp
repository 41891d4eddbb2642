#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/model/event_table.hpp"
#include "trace/report/layout.hpp"

namespace plenum::trace {

/// Accesses by object, rank and time, and by object, rank and position, at a resolution that fits the page.
class Histories {
 public:
  explicit Histories(const PageLayout& layout);

  void add(const EventTable& table);
  /// Writes `cells`, `cell_seconds`, `footprints` and `heat`, and says in `aggregated` what it has merged.
  void write(JsonWriter& json, std::vector<std::string>& aggregated) const;

 private:
  static constexpr std::size_t slices = 128;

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

  // How an array's first dimension is cut into slices.
  struct Slicing {
    std::uint64_t length = 0;
    std::uint64_t each = 1;
    double per_byte = 0;
  };

  void add_footprint(const EventTable& table, std::size_t i, std::size_t lane, std::size_t place);
  void write_cells(JsonWriter& json, std::vector<std::string>& aggregated) const;
  void write_footprints(JsonWriter& json, std::vector<std::string>& aggregated) const;
  void write_heat(JsonWriter& json) const;

  const PageLayout& layout_;
  TimeBins bins_;
  std::size_t bands_;
  std::size_t places_;                 // object lanes times bands
  std::vector<Tally> cells_;           // by time and place
  std::vector<Slicing> slicings_;      // by lane
  std::vector<std::int64_t> changes_;  // by place, direction and slice: the difference from the previous slice
};

}  // namespace plenum::trace
