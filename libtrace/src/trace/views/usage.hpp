#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "trace/views/coverage.hpp"
#include "trace/views/selection.hpp"

namespace plenum::trace {

/// What a rank spends its time on. `idle` is a wait for tasks, for a variable to change or, in a server, for requests.
enum class Activity : std::uint8_t { busy, data, lock, barrier, idle, mpi };
inline constexpr std::size_t activity_count = 6;
using ActivityTimes = std::array<std::int64_t, activity_count>;

/// The kinds whose duration is time that a compute rank did not work.
inline constexpr KindSet waiting_kinds =
    access_kinds | kinds_of(Kind::fence, Kind::lock_wait, Kind::barrier, Kind::pool_wait, Kind::mpi_call);

/// Adds up how ranks spend the selected time. Selected objects narrow the waits that count; the rest is then busy.
/// A rank waits while any of its threads does.
class TimeUsage {
 public:
  static constexpr KindSet kinds =
      waiting_kinds | kinds_of(Kind::serve, Kind::sample, Kind::rank_begin, Kind::rank_end, Kind::worker_lost);
  static ColumnSet columns(const Summary& summary);

  TimeUsage(const Summary& summary, const Selection& selection, const TimeBins& bins);

  /// Needs rows of all times, since a span that ends after the selected time may begin within it.
  void add(const EventTable& table);

  /// From the rows or samples or, if the trace has none, from its totals.
  ActivityTimes times(std::size_t slot) const;
  /// For each interval, the share of its time that all compute ranks, or all servers, were busy.
  std::vector<double> busy_shares(bool servers) const;

 private:
  struct Rank {
    std::int64_t begin_ns = 0;
    std::int64_t end_ns = 0;
    std::int64_t sampled_ns = 0;
    ActivityTimes times{};
    Coverage waits{};  // if it has several threads
  };

  void add_totals();
  void add_span(std::int32_t rank, Activity activity, std::int64_t from_ns, std::int64_t to_ns);

  const Summary& summary_;
  const Selection& selection_;
  RankSlots slots_;
  TimeBins bins_;
  std::vector<Rank> ranks_;
  std::vector<std::int64_t> waited_;
  std::vector<std::int64_t> served_;
};

struct MemoryLevel {
  std::int64_t homes = 0;
  std::int64_t copies = 0;
};

/// Follows the bytes in each domain's homes and copies. A domain is selected with any of its ranks or its server.
class MemoryUsage {
 public:
  static constexpr KindSet kinds = kinds_of(Kind::home_alloc, Kind::home_free, Kind::copy_alloc, Kind::copy_free);
  static constexpr ColumnSet columns =
      column::time_ns | column::rank | column::kind | column::object | column::bytes | column::count;

  MemoryUsage(const Summary& summary, const Selection& selection, const TimeBins& bins);

  /// Needs rows from the start of the run.
  void add(const EventTable& table);

  /// By domain, the highest level in each interval, as seen at up to 64 instants of it.
  std::map<std::int32_t, std::vector<MemoryLevel>> peaks() const;

 private:
  const Selection& selection_;
  RankSlots slots_;
  TimeBins bins_;
  std::size_t steps_;                                         // instants in an interval
  std::map<std::int32_t, std::vector<MemoryLevel>> changes_;  // by domain and instant
};

}  // namespace plenum::trace
