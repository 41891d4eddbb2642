#pragma once

#include "sched/protocol/settings.hpp"

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace plenum::sim {

inline constexpr double forever = std::numeric_limits<double>::infinity();

/// One simulated for_each. Times are in seconds.
struct Experiment {
  std::uint64_t workers = 100, joiners = 0, tasks = 10'000, seed = 1;
  sched::Settings pool{.duplicates = true};
  double task_time = 0.1;
  double task_spread = 0;   ///< the standard deviation of task times over their mean
  double speed_spread = 1;  ///< the highest possible speed over the lowest
  double lose = 0;          ///< the fraction of the workers
  double lease = 10;
  double latency = 20e-6;
  double message_cost = 2.5e-6;  ///< of the broker's time, for each message that it receives or sends
  bool shares_cores = false;     ///< that time is also taken from the message's worker
  std::string platform;

  /// On a worker of speed 1. It depends only on the seed and the task.
  double time_of(std::uint64_t task) const;
};

/// When a worker is there, and how fast it is.
struct Fate {
  double speed = 1, arrives = 0, dies = forever;
};

/// The members' fates and then the joiners', given their hosts' speeds. Deaths and arrivals are spread evenly over the
/// time that the run would ideally take, and one member always lives.
std::vector<Fate> draw_fates(const Experiment& experiment, const std::vector<double>& host_speeds);

struct Measurements {
  std::uint64_t completed, failed, chunks, duplicates, lost, joined, messages;
  double seconds;
  double efficiency;  ///< the time spent on committed tasks over the time for which workers lived
  double broker_load;
};

}  // namespace plenum::sim
