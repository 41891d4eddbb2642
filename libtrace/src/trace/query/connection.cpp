#include "trace/query/connection.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/local_socket.hpp"

namespace plenum::trace {
namespace {

using LengthPrefix = std::uint64_t;

std::string post_address(const std::string& run, std::int32_t post) {
  return fmt::format("plenum-trace/{}/{}", post, run);
}

bool would_block() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

std::optional<Connection> Connection::to_post(const std::string& run, std::int32_t post) {
  Descriptor socket = connect_locally(post_address(run, post));
  if (!socket) return std::nullopt;
  return Connection(std::move(socket));
}

void Connection::send(const Message& message) {
  const std::size_t start = out_.size();
  Encoder encoder(out_);
  encoder.extend(sizeof(LengthPrefix));
  encoder(message);
  const LengthPrefix length = out_.size() - start - sizeof length;
  std::memcpy(out_.data() + start, &length, sizeof length);
  write_queued();
}

void Connection::write_queued() {
  while (written_ < out_.size()) {
    const ssize_t sent = ::send(socket_.get(), out_.data() + written_, out_.size() - written_, MSG_NOSIGNAL);
    if (sent < 0 && would_block()) {
      if (written_ > out_.size() / 2)
        out_.erase(out_.begin(), out_.begin() + static_cast<std::ptrdiff_t>(std::exchange(written_, 0)));
      return;
    }
    if (sent < 0) break;  // the peer has gone, as the next read will find
    written_ += static_cast<std::size_t>(sent);
  }
  out_.clear();
  written_ = 0;
}

/// The buffer grows with what arrives, not with what the peer announces.
bool Connection::read_up_to(std::size_t size) {
  while (open_ && in_.size() < size) {
    const std::size_t had = in_.size();
    in_.resize(had + std::min<std::size_t>(size - had, std::size_t{1} << 18));
    const ssize_t got = recv(socket_.get(), in_.data() + had, in_.size() - had, 0);
    const bool nothing_yet = got < 0 && would_block();
    in_.resize(had + static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
    if (nothing_yet) return false;
    open_ = got > 0;
  }
  return open_;
}

std::optional<Message> Connection::receive() {
  write_queued();
  LengthPrefix length = 0;
  if (!read_up_to(sizeof length)) return std::nullopt;
  std::memcpy(&length, in_.data(), sizeof length);
  if (length >> 40 != 0) throw Corrupt("a message is too long");
  if (!read_up_to(sizeof length + length)) return std::nullopt;
  const Bytes whole = std::exchange(in_, {});
  return decode<Message>(ByteView(whole).subspan(sizeof length));
}

void Connection::wait(std::chrono::milliseconds at_most) const {
  pollfd wanted{socket_.get(), static_cast<short>(POLLIN | (sending() ? POLLOUT : 0)), 0};
  poll(&wanted, 1, static_cast<int>(at_most.count()));
}

Listener::Listener(const std::string& run, std::int32_t post) : socket_(listen_locally(post_address(run, post))) {}

std::optional<Connection> Listener::accept() {
  Descriptor socket = accept_locally(socket_);
  if (!socket) return std::nullopt;
  return Connection(std::move(socket));
}

}  // namespace plenum::trace
