#pragma once

#include "sched/late/channel.hpp"

#include <sys/types.h>

#include <map>
#include <string>

namespace plenum::sched {

// The processes at the far ends of a server's channels. Both throw ResourceError.

/// This program again, as a late worker.
pid_t spawn_worker(const Channel& far);
/// A process that asks a machine's daemon for a worker, and connects it.
pid_t start_gateway(const Channel& far, const std::string& registry, const std::string& machine);

/// Those whose channel is closed. Each has a moment to end by itself, and is then killed.
class Leavers {
 public:
  Leavers() = default;
  Leavers(const Leavers&) = delete;
  Leavers& operator=(const Leavers&) = delete;
  /// Waits for all.
  ~Leavers();

  void add(pid_t child, Time now);
  void reap(Time now);
  bool empty() const { return deadlines_.empty(); }

 private:
  std::map<pid_t, Time> deadlines_;
  Time now_{};
};

}  // namespace plenum::sched
