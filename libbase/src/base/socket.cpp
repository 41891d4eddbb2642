#include "base/socket.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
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

bool must_wait() { return errno == EAGAIN || errno == EINTR || errno == ENOBUFS || errno == ENOMEM; }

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

std::pair<Descriptor, Descriptor> packet_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_system_error("create", "a Unix socket");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::optional<std::size_t> send_some(const Descriptor& socket, Bytes bytes) {
  const ssize_t sent = send(socket.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent < 0 && !must_wait()) return std::nullopt;
  return std::max<ssize_t>(sent, 0);
}

std::optional<std::size_t> receive_some(const Descriptor& socket, std::span<std::byte> into) {
  ssize_t got = recv(socket.get(), into.data(), into.size(), MSG_DONTWAIT);
  // An end that went with packets unread is reported once, ahead of the last that it sent.
  if (got < 0 && errno == ECONNRESET) got = recv(socket.get(), into.data(), into.size(), MSG_DONTWAIT);
  if (got == 0 || (got < 0 && !must_wait())) return std::nullopt;
  return std::max<ssize_t>(got, 0);
}

bool wait_on(int descriptor, short events, std::chrono::nanoseconds most) {
  pollfd source{descriptor, events, 0};
  const auto nanoseconds = std::max<std::chrono::nanoseconds::rep>(most.count(), 0);
  const timespec limit{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  ppoll(&source, 1, &limit, nullptr);
  return (source.revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
}

}  // namespace plenum::inline base
