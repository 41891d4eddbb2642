#pragma once

#include "base/file.hpp"
#include "sched/late/terms.hpp"
#include "sched/link/frames.hpp"
#include "sched/link/ticket.hpp"

#include <sys/types.h>

#include <functional>

namespace plenum::sched {

/// The way to a job.
struct Calling {
  Ticket ticket;
  int guest = Hello::unasked;  ///< the number under which the job has asked for a worker
  base::Descriptor socket{};   ///< a spawned worker's, in place of the addresses
  bool is_called_off = false;  ///< by SIGTERM, SIGINT or SIGHUP
};

/// Starts a process that keeps one worker in a job, through broken links, until the job is over or it gets SIGTERM. It
/// dies with the calling thread, which must be the process's only one. `prepare` runs in it first. Its status is 0
/// unless it had to give up. Throws ResourceError.
pid_t start_keeper(Calling calling, const Terms& terms, const std::function<void()>& prepare = {});

}  // namespace plenum::sched
