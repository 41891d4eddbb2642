#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "trace/model/event_table.hpp"
#include "trace/report/layout.hpp"

namespace plenum::trace {

/// Chunks on their workers' lanes: each with its outcome if they are few, and merged over intervals if not.
class TaskTimeline {
 public:
  explicit TaskTimeline(const PageLayout& layout);

  void add(const EventTable& table);
  /// Writes `tasks`, and says in `aggregated` what it has merged.
  void write(JsonWriter& json, std::vector<std::string>& aggregated);

 private:
  enum class Outcome : std::uint8_t { committed, committed_duplicate, superseded, failed };

  struct Bar {
    std::int64_t from_ns = 0;
    std::int64_t to_ns = 0;

    std::uint64_t tasks = 0;
    std::uint64_t first = 0;
  };

  void add_bar(std::int32_t rank, Outcome outcome, std::size_t place, const Event& event);
  Outcome outcome_of(const Event& chunk) const;
  std::size_t lane_of(std::int32_t rank) const { return layout_.bands.of(layout_.slots.of(rank)); }

  const PageLayout& layout_;
  bool merges_ = false;
  TimeBins bins_;
  std::vector<Event> chunks_;
  std::multimap<std::tuple<std::uint32_t, std::uint64_t, std::int32_t>, Event> verdicts_;  // by pool, run and worker
  std::map<std::tuple<std::size_t, Outcome, std::size_t>, Bar> bars_;                      // by lane, outcome and place
  std::map<std::tuple<std::size_t, Kind, std::size_t>, std::int64_t> marks_;               // by lane, kind and interval
};

}  // namespace plenum::trace
