#pragma once

#include "sched/late/terms.hpp"

#include <sys/types.h>

#include <csignal>
#include <cstdint>

namespace plenum::worker {

/// What a machine's owner offers.
struct Offer {
  sched::Terms terms;
  std::uint64_t workers = 0;  ///< 0 for one on each core
  bool allows_commands = false;
  std::string registry;   ///< these two for a daemon
  double most_load = -1;  ///< negative for the number of cores
};

/// Fills in the name and the number of workers, and makes the plugins' paths absolute. Throws UsageError.
void complete(Offer& offer);
/// Blocks and returns those that end a worker or ask this process to leave.
sigset_t block_signals();
/// Has them hand their tasks back, and waits for that.
void call_off(std::vector<pid_t>& keepers);

/// Serves the job of an invitation until it is over, or until SIGTERM or SIGINT. Returns whether no worker had to give
/// up. Throws UsageError if it cannot start.
bool join(const std::string& invitation, const Offer& offer);

}  // namespace plenum::worker
