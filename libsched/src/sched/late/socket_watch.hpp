#pragma once

#include "sched/late/channel.hpp"

#include <atomic>
#include <functional>
#include <thread>

namespace plenum::sched {

/// Calls `wake`, from a thread of its own, whenever a socket has news or room.
class SocketWatch {
 public:
  explicit SocketWatch(std::function<void()> wake);
  ~SocketWatch();

  /// Until the channel closes. Throws ResourceError.
  void add(const Channel& channel) const;
  /// Whether it has woken since the last call.
  bool take_news() { return news_.exchange(false); }

 private:
  base::Descriptor epoll_;
  std::pair<Channel, Channel> stop_;
  std::atomic<bool> news_ = false;
  std::jthread thread_;
};

}  // namespace plenum::sched
