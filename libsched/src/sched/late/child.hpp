#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace plenum::sched {

/// Starts a process in a group of its own that belongs to no MPI job, though it keeps Open MPI's settings for networks.
/// `arguments` begin with its name, `variables` are NAME=value, and `socket`, unless it is -1, becomes its
/// inherited_socket. Throws ResourceError.
pid_t start_child(const std::string& program, const std::vector<std::string>& arguments,
                  const std::vector<std::string>& variables = {}, int socket = -1);

/// Whether the child has ended. If so, this was the wait for it.
bool has_ended(pid_t child);
/// Kills the child's process group, and waits for the child.
void end_child(pid_t child);

}  // namespace plenum::sched
