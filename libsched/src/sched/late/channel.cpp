#include "sched/late/channel.hpp"

#include <fcntl.h>
#include <poll.h>

#include <utility>

namespace plenum::sched {

std::pair<Channel, Channel> Channel::pair() {
  auto [first, second] = base::packet_socket_pair();
  return {Channel(std::move(first)), Channel(std::move(second))};
}

Channel Channel::inherited() {
  fcntl(inherited_socket, F_SETFD, FD_CLOEXEC);
  return Channel(base::Descriptor(inherited_socket));
}

void Channel::close() {
  socket_ = base::Descriptor();
  unsent_.clear();
}

/// A packet for an end that has gone counts as sent.
bool Channel::try_to_send(base::Bytes packet) const { return base::send_some(socket_, packet).value_or(1) > 0; }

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
  const auto size = base::receive_some(socket_, received_);
  ended_ = !size;
  if (size.value_or(0) == 0) return std::nullopt;
  return base::Bytes(received_).first(*size);
}

void Channel::wait(Time most) const { base::wait_on(socket(), flushed() ? POLLIN : POLLIN | POLLOUT, most); }

}  // namespace plenum::sched
