#include "base/local_socket.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstddef>

namespace plenum::inline base {
namespace {

struct AbstractAddress {
  sockaddr_un address{};
  socklen_t size = 0;

  explicit AbstractAddress(std::string_view name) {
    address.sun_family = AF_UNIX;
    const std::size_t length = name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
    size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }
};

Descriptor unix_socket() {
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) throw_system_error("create", "a Unix socket");
  return socket;
}

/// The kernel gives the peer's id as this process's user namespace knows it.
bool peer_is_same_user(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

}  // namespace

Descriptor listen_locally(std::string_view name) {
  Descriptor socket = unix_socket();
  const AbstractAddress address(name);
  if (bind(socket.get(), address.get(), address.size) != 0 || listen(socket.get(), SOMAXCONN) != 0) {
    throw_system_error("listen on", "a Unix socket");
  }
  return socket;
}

Descriptor connect_locally(std::string_view name) {
  Descriptor socket = unix_socket();
  const AbstractAddress address(name);
  if (connect(socket.get(), address.get(), address.size) != 0 || !peer_is_same_user(socket)) return Descriptor();
  return socket;
}

Descriptor accept_locally(const Descriptor& listener) {
  // Unlike poll(), an accept() with nobody waiting makes and destroys a socket.
  for (pollfd waiting{listener.get(), POLLIN, 0}; poll(&waiting, 1, 0) > 0;) {
    Descriptor socket(accept4(listener.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket || peer_is_same_user(socket)) return socket;
  }
  return Descriptor();
}

}  // namespace plenum::inline base
