#pragma once

#include "base/process.hpp"

#include <string>
#include <vector>

namespace plenum::sched {

/// Starts a process in a group of its own that belongs to no MPI job, though it keeps Open MPI's settings for networks.
/// `arguments` begin with its name, `variables` are NAME=value, and `socket`, unless it is -1, becomes its
/// inherited_socket. Throws ResourceError.
pid_t start_child(const std::string& program, const std::vector<std::string>& arguments,
                  const std::vector<std::string>& variables = {}, int socket = -1);

}  // namespace plenum::sched
