#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/model/catalog.hpp"
#include "trace/model/event.hpp"

namespace plenum::trace {

/// Exact totals of the events that share an object, a rank, a kind and a reach.
struct Total {
  std::uint32_t object = no_object;
  std::int32_t rank = 0;
  Kind kind = Kind::get;
  Reach reach = Reach::local;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  std::int64_t duration_ns = 0;

  bool operator==(const Total&) const = default;
};

/// All that is known of a run, or of some managers' part in it, apart from the rows themselves.
struct Summary {
  RunInfo run;
  std::vector<ObjectInfo> objects{ObjectInfo{}};  // entry 0 is "no object"
  std::vector<RankInfo> ranks;                    // ascending, so servers come first
  std::vector<Total> totals;                      // one per object, rank, kind and reach that occurred
  std::vector<std::int32_t> managers;             // those that contributed, ascending
  std::uint64_t rows = 0;                         // logged, and so available to a scan
  std::uint64_t dropped = 0;                      // events that should have been logged and were not
  std::int64_t end_ns = 0;                        // the latest time seen
  bool running = false;                           // a manager answered live
  std::vector<std::string> problems;              // what is missing or damaged, each naming the file or rank

  /// Every rank closed normally, and every file is there and intact.
  bool complete() const { return !running && problems.empty(); }
  /// The number of events, logged or not.
  std::uint64_t events() const;
  /// Null if the trace does not know the rank.
  const RankInfo* find_rank(std::int32_t rank) const;
};

}  // namespace plenum::trace
