#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "trace/diagnose/finding.hpp"
#include "trace/model/event_table.hpp"
#include "trace/views/axes.hpp"

namespace plenum::trace {

/// Seconds lost, by where the figure comes from.
struct Cost {
  double measured = 0;
  double modelled = 0;

  double total() const { return measured + modelled; }
  Cost& operator+=(const Cost& other) {
    measured += other.measured;
    modelled += other.modelled;
    return *this;
  }
  Cost operator*(double factor) const { return {measured * factor, modelled * factor}; }
};

using CostBySlot = std::map<std::size_t, Cost>;

/// How a rank's use of an object is spread over its threads.
struct ThreadSpread {
  std::size_t threads = 1;  // that are known to use it
  double waits = 1;         // the largest share that one of them has
  double calls = 1;
};

/// What every detector needs to know of the run, and the rule for what is worth reporting.
class RunFacts {
 public:
  RunFacts(const Summary& summary, const Network& network);

  const Summary& summary() const { return summary_; }
  const Network& network() const { return network_; }
  const RankSlots& slots() const { return slots_; }
  /// Notes when the first compute rank began, since the runtime's start-up is no part of the program's time.
  void add(const EventTable& table);
  double run_seconds() const { return to_seconds(summary_.end_ns - begin_ns_.value_or(0)); }

  /// Sharing costs nothing in one domain, so such a run is judged as if each rank had a domain to itself.
  bool one_domain() const { return slots_.domains() <= 1; }
  /// Ranks of one party share their homes and copies.
  std::int32_t party(std::size_t slot) const {
    return one_domain() || slots_.domain(slot) < 0 ? -1 - static_cast<std::int32_t>(slot) : slots_.domain(slot);
  }

  /// The world ranks of the group that owns the object.
  const std::vector<std::int32_t>& members(const ObjectInfo& object) const;
  const std::vector<Total>& totals(std::uint32_t object) const { return totals_[object]; }
  ThreadSpread spread(std::uint32_t object, std::size_t slot) const;
  /// How often the rank published its writes.
  std::uint64_t releases(std::size_t slot) const { return releases_[slot]; }
  /// How long the rank was ready to run, but had no core.
  double seconds_without_core(std::size_t slot) const { return without_core_[slot]; }

  /// Gives the finding the cost of the thread that lost most, since the others wait for that one, and says whether it
  /// is worth reporting.
  bool price(Finding& finding, const CostBySlot& costs) const;
  /// The same for a loss that shows only in how long ranks worked, which is noisier.
  bool price_delay(Finding& finding, double seconds) const;

 private:
  struct ThreadUse {
    double calls = 0;
    double waited = 0;
  };

  void calibrate();

  const Summary& summary_;
  Network network_;
  RankSlots slots_;
  std::vector<std::int32_t> world_;
  std::unordered_map<std::string, std::uint32_t> groups_;
  std::vector<std::vector<Total>> totals_;
  std::vector<std::uint64_t> releases_;
  std::vector<double> without_core_;
  std::vector<double> synchronising_;  // by slot: seconds in calls that release or acquire
  // By object and slot, and then by thread, for ranks that have several.
  std::map<std::pair<std::uint32_t, std::size_t>, std::map<std::uint32_t, ThreadUse>> thread_uses_;
  std::uint64_t most_barriers_ = 0;
  std::optional<std::int64_t> begin_ns_;
};

/// "rank 3", "ranks 1 and 2" or "ranks 0-3, 7", from sorted ranks.
std::string ranks_phrase(std::span<const int> ranks);
/// The object's path between backquotes.
std::string quoted_path(const ObjectInfo& object);

}  // namespace plenum::trace
