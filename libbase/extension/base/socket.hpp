#pragma once

// Sockets between processes of one user on one node. Their names are in Linux's abstract namespace, so they are no
// file and no port, and go with the process. Only wait_on() blocks.

#include <chrono>
#include <optional>
#include <string_view>
#include <utility>

#include "base/file.hpp"

namespace plenum::inline base {

/// Throws ResourceError.
Descriptor listen_locally(std::string_view name);
/// Empty if no one listens there, or another user does. Throws ResourceError if there is no socket to be had.
Descriptor connect_locally(std::string_view name);
/// The next waiting connection, or an empty one. Other users' are closed unanswered.
Descriptor accept_locally(const Descriptor& listener);

/// The two ends of a socket that keeps packets apart. Throws ResourceError.
std::pair<Descriptor, Descriptor> packet_socket_pair();

// These return how many bytes have moved, which is 0 if none can yet, or nothing once the other end has gone.
std::optional<std::size_t> send_some(const Descriptor& socket, Bytes bytes);
std::optional<std::size_t> receive_some(const Descriptor& socket, std::span<std::byte> into);

/// Waits for poll()'s `events` on a descriptor, or for its other end to go. Returns whether that has gone.
bool wait_on(int descriptor, short events, std::chrono::nanoseconds most);

}  // namespace plenum::inline base
