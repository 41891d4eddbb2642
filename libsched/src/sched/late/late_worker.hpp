#pragma once

#include <string>
#include <vector>

namespace plenum::sched {

/// Makes this process a late worker of the server at its inherited_socket, until that goes. A daemon's worker gives the
/// plugins to load; a spawned one loads the job's own.
///
/// It forks. The child computes, and the parent keeps watch: it sends the heartbeats, enforces task_timeout, and tells
/// the server in which task the child died.
[[noreturn]] void be_late_worker(const std::vector<std::string>& plugins);

}  // namespace plenum::sched
