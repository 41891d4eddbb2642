#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "trace/model/event_table.hpp"
#include "trace/views/axes.hpp"

namespace plenum::trace {

/// Accesses by direction and reach.
struct AccessCounts {
  std::array<std::uint64_t, reach_count> reads{};
  std::array<std::uint64_t, reach_count> writes{};

  void add(Kind kind, Reach reach, std::uint64_t count) {
    (is_read(kind) ? reads : writes)[static_cast<std::size_t>(reach)] += count;
  }
  std::uint64_t all_reads() const { return reads[0] + reads[1] + reads[2]; }
  std::uint64_t all_writes() const { return writes[0] + writes[1] + writes[2]; }
  std::uint64_t all() const { return all_reads() + all_writes(); }
  std::uint64_t with_reach(std::size_t reach) const { return reads[reach] + writes[reach]; }
};

/// Counts accesses over time.
class AccessSeries {
 public:
  static constexpr ColumnSet columns = column::time_ns | column::kind | column::reach | column::count;

  explicit AccessSeries(const TimeBins& bins) : bins_(bins), counts_(bins.size()) {}

  void add(const EventTable& table) {
    for (std::size_t i = 0; i < table.rows; ++i) {
      if (is_access(table.kind[i]))
        counts_[bins_.of(table.time_ns[i])].add(table.kind[i], table.reach[i], table.count[i]);
    }
  }

  const std::vector<AccessCounts>& counts() const { return counts_; }

 private:
  TimeBins bins_;
  std::vector<AccessCounts> counts_;
};

}  // namespace plenum::trace
