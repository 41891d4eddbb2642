#include "trace/query/connection.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <cstring>

#include "base/socket.hpp"

namespace plenum::trace {
namespace {

using LengthPrefix = std::uint64_t;

std::string post_address(const std::string& run, std::int32_t post) {
  return fmt::format("plenum-trace/{}/{}", post, run);
}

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
    const auto sent = base::send_some(socket_, ByteView(out_).subspan(written_));
    if (!sent) break;  // the peer has gone, as the next read will find
    if (*sent == 0) {
      if (written_ > out_.size() / 2)
        out_.erase(out_.begin(), out_.begin() + static_cast<std::ptrdiff_t>(std::exchange(written_, 0)));
      return;
    }
    written_ += *sent;
  }
  out_.clear();
  written_ = 0;
}

/// The buffer grows with what arrives, not with what the peer announces.
bool Connection::read_up_to(std::size_t size) {
  while (open_ && in_.size() < size) {
    const std::size_t had = in_.size();
    in_.resize(had + std::min<std::size_t>(size - had, std::size_t{1} << 18));
    const auto got = base::receive_some(socket_, std::span(in_).subspan(had));
    in_.resize(had + got.value_or(0));
    open_ = got.has_value();
    if (in_.size() == had) return false;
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
  base::wait_on(socket_.get(), sending() ? POLLIN | POLLOUT : POLLIN, at_most);
}

Listener::Listener(const std::string& run, std::int32_t post) : socket_(listen_locally(post_address(run, post))) {}

std::optional<Connection> Listener::accept() {
  Descriptor socket = accept_locally(socket_);
  if (!socket) return std::nullopt;
  return Connection(std::move(socket));
}

}  // namespace plenum::trace
