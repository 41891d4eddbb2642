#include "farm/relay.hpp"

#include <array>

namespace plenum::farm {

void Relay::run(std::uint64_t task) {
  if (stopped_) return;
  send({ToClerk::Kind::claim, task});
  std::shared_ptr<void> watch;
  for (bool running = false;;) {
    const bool only_listens = !running || untaken_ >= most_untaken;
    if (const auto bytes = only_listens ? port_.receive() : port_.poll()) {
      const auto message = unpacked<ToWorker>(*bytes);
      if (message.kind == ToWorker::Kind::done) return;
      if (message.kind == ToWorker::Kind::run && watcher_) watch = watcher_(message);
      running |= message.kind == ToWorker::Kind::run || message.kind == ToWorker::Kind::stop;
      obey(message);
    } else if (keeper_has_news()) {
      const auto news = keeper_.receive();
      if (!news) return lose_keeper();
      port_.send(*news);
      const bool ended = unpacked<ToClerk>(*news).kind == ToClerk::Kind::ended;
      untaken_ += ended ? 0 : 1;
      running = !ended || stopped_;
    }
  }
}

void Relay::obey(const ToWorker& message) {
  stopped_ |= message.kind == ToWorker::Kind::stop;
  if (message.kind == ToWorker::Kind::taken) {
    --untaken_;
  } else {
    keeper_.send(message);
  }
}

/// The port has no descriptor, and what comes from it while a command runs can wait this long.
bool Relay::keeper_has_news() const {
  std::array<pollfd, 1> sources{{{keeper_.descriptor(), POLLIN, 0}}};
  poll_until(sources, Clock::now() + std::chrono::milliseconds(50));
  return sources[0].revents != 0;
}

/// A worker cannot fork another keeper, so unless the farm is stopping it is lost with this one.
void Relay::lose_keeper() {
  if (stopped_) return;
  kill_orphans({});
  if (signals_ == nullptr || signals_->received() == 0) raise(SIGKILL);
  // If the office has the signal too, it says so soon. Otherwise that ends this process.
  while (!stopped_) obey(receive());
}

}  // namespace plenum::farm
