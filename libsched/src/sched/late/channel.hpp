#pragma once

#include "base/socket.hpp"
#include "sched/link/frames.hpp"

#include <deque>

namespace plenum::sched {

/// One end of the socket between a late worker and its keeper, which carries the bodies of frames. No call waits, and
/// what cannot be sent yet is kept.
class Channel {
 public:
  explicit Channel(base::Descriptor socket) : socket_(std::move(socket)) {}

  int socket() const { return socket_.get(); }
  /// Whether the other end has gone, and all that it sent has been received.
  bool ended() const { return ended_; }
  bool flushed() const { return unsent_.empty(); }

  void send(base::Bytes body);
  void flush();
  /// It lasts until the next call.
  std::optional<base::Bytes> receive();

 private:
  bool try_to_send(base::Bytes body) const;

  base::Descriptor socket_;
  bool ended_ = false;
  std::deque<base::Buffer> unsent_;
  std::vector<std::byte> received_;
};

/// For a process that has just been forked. It would keep its parent's peers from seeing that end.
void close_sockets_but(std::initializer_list<int> kept);

}  // namespace plenum::sched
