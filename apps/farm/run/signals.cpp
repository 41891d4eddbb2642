#include "farm/run/signals.hpp"

#include <sys/signalfd.h>

#include <algorithm>
#include <array>

namespace plenum::farm {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};

}  // namespace

StopSignals::StopSignals() {
  sigemptyset(&set_);
  for (const int signal : stop_signals) sigaddset(&set_, signal);
  struct sigaction on_hangup {};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler == SIG_IGN) sigdelset(&set_, SIGHUP);  // under nohup

  sigset_t blocked = set_;
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  readable_ = Descriptor(signalfd(-1, &set_, SFD_CLOEXEC));
  if (!readable_) throw_system_error("watch for", "signals");
}

int StopSignals::received() const {
  sigset_t pending;
  sigpending(&pending);
  const auto* found = std::ranges::find_if(stop_signals, [&](int signal) { return sigismember(&pending, signal); });
  return found != stop_signals.end() ? *found : 0;
}

bool StopSignals::await_writable(int file) const {
  std::array<pollfd, 2> sources{{{file, POLLOUT, 0}, {descriptor(), POLLIN, 0}}};
  while (sources[0].revents == 0 && sources[1].revents == 0) poll_until(sources, Clock::time_point::max());
  if (sources[0].revents == 0) poll_until(std::span(sources).first(1), Clock::now() + std::chrono::milliseconds(100));
  return sources[0].revents != 0;
}

void StopSignals::give_in() const {
  std::signal(received(), SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &set_, nullptr);
}

void poll_until(std::span<pollfd> sources, Clock::time_point deadline) {
  for (pollfd& source : sources) source.revents = 0;
  const auto left = std::max(deadline - Clock::now(), Clock::duration::zero()) / std::chrono::nanoseconds(1);
  const timespec limit{left / 1'000'000'000, left % 1'000'000'000};
  ppoll(sources.data(), sources.size(), deadline == Clock::time_point::max() ? nullptr : &limit, nullptr);
}

}  // namespace plenum::farm
