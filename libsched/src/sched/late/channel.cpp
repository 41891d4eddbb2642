#include "sched/late/channel.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

namespace plenum::sched {

Channel::Channel(Channel&& other) noexcept
    : socket_(std::exchange(other.socket_, -1)), ended_(other.ended_), unsent_(std::move(other.unsent_)) {}

std::pair<Channel, Channel> Channel::pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw ResourceError(fmt::format("cannot open a socket: {}", std::strerror(errno)));
  }
  return {Channel(ends[0]), Channel(ends[1])};
}

void Channel::close() {
  if (socket_ >= 0) ::close(std::exchange(socket_, -1));
  unsent_.clear();
}

/// A packet for an end that has gone counts as sent.
bool Channel::try_to_send(base::Bytes packet) const {
  return ::send(socket_, packet.data(), packet.size(), MSG_DONTWAIT | MSG_NOSIGNAL) >= 0 ||
         (errno != EAGAIN && errno != ENOBUFS && errno != ENOMEM);
}

void Channel::forward(base::Bytes packet) {
  if (!flushed() || !try_to_send(packet)) unsent_.emplace_back(packet);
}

void Channel::send_stream(base::Bytes stream) {
  for (base::Buffer packet; !stream.empty(); packet.clear()) {
    const std::size_t size = std::min(stream.size(), largest_packet - 1);
    base::pack(packet, Packet::data);
    packet.append(std::exchange(stream, stream.subspan(size)).first(size));
    forward(packet);
  }
}

void Channel::flush() {
  while (!flushed() && try_to_send(unsent_.front())) unsent_.pop_front();
}

std::optional<base::Bytes> Channel::receive() {
  received_.resize(largest_packet);
  ssize_t size = recv(socket_, received_.data(), received_.size(), MSG_DONTWAIT);
  // An end that went with packets unread is reported once, ahead of the last that it sent.
  if (size < 0 && errno == ECONNRESET) size = recv(socket_, received_.data(), received_.size(), MSG_DONTWAIT);
  if (size > 0) return base::Bytes(received_).first(size);
  ended_ = size == 0 || errno != EAGAIN;
  return std::nullopt;
}

void Channel::wait(Time most) const { wait_on(socket_, flushed() ? POLLIN : POLLIN | POLLOUT, most); }

bool wait_on(int descriptor, short events, Time most) {
  pollfd source{descriptor, events, 0};
  const Time::rep nanoseconds = std::max<Time::rep>(most.count(), 0);
  const timespec limit{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  ppoll(&source, 1, &limit, nullptr);
  return (source.revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
}

}  // namespace plenum::sched
