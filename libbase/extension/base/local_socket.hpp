#pragma once

// Sockets between processes of one user on one node. Their names are in Linux's abstract namespace, so they are no
// file and no port, and go with the process. Nothing here blocks.

#include <string_view>

#include "base/file.hpp"

namespace plenum::inline base {

/// Throws ResourceError.
Descriptor listen_locally(std::string_view name);
/// Empty if no one listens there, or another user does. Throws ResourceError if there is no socket to be had.
Descriptor connect_locally(std::string_view name);
/// The next waiting connection, or an empty one. Other users' are closed unanswered.
Descriptor accept_locally(const Descriptor& listener);

}  // namespace plenum::inline base
