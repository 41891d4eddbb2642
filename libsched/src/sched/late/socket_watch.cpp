#include "sched/late/socket_watch.hpp"

#include "base/background.hpp"

#include <plenum/error.hpp>

#include <sys/epoll.h>

namespace plenum::sched {

SocketWatch::SocketWatch(std::function<void()> wake) : epoll_(epoll_create1(EPOLL_CLOEXEC)), stop_(Channel::pair()) {
  add(stop_.first);
  thread_ = base::start_thread("plenum-gate", [this, wake = std::move(wake)](const std::stop_token& stop) {
    for (epoll_event event{}; !stop.stop_requested(); epoll_wait(epoll_.get(), &event, 1, -1)) {
      news_ = true;
      wake();
    }
  });
}

SocketWatch::~SocketWatch() {
  thread_.request_stop();
  stop_.second.close();
  thread_.join();
}

void SocketWatch::add(const Channel& channel) const {
  epoll_event event{EPOLLIN | EPOLLOUT | EPOLLET, {}};
  if (epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, channel.socket(), &event) != 0)
    throw ResourceError("cannot watch a socket");
}

}  // namespace plenum::sched
