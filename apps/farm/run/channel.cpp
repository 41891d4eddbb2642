#include "farm/run/channel.hpp"

#include "farm/messages.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace plenum::farm {

std::pair<Channel, Channel> Channel::pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_system_error("create", "a Unix socket");
  return {Channel(ends[0]), Channel(ends[1])};
}

bool Channel::send(Bytes message) {
  const Buffer frame = packed(message);
  for (Bytes rest = frame; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    rest = rest.subspan(std::max<ssize_t>(sent, 0));
  }
  return true;
}

std::optional<Bytes> Channel::receive() {
  if (!read(sizeof(std::uint64_t)) || !read(unpacked<std::uint64_t>(arrived_))) return std::nullopt;
  return arrived_;
}

bool Channel::read(std::size_t size) {
  arrived_.clear();
  for (std::byte* at = arrived_.grow(size); size > 0;) {
    const ssize_t got = recv(socket_.get(), at, size, 0);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return false;
    at += got;
    size -= got;
  }
  return true;
}

}  // namespace plenum::farm
