#include "dsm/resuming/last_call.hpp"

#include "base/background.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>

namespace plenum::dsm {
namespace {

using namespace std::chrono_literals;

/// Slurm follows SIGTERM with SIGKILL after 30 s.
constexpr auto patience_to_save = 25s;

// A signal handler takes no argument, and like this pointer belongs to the whole process.
std::atomic<LastCall*> listener = nullptr;

}  // namespace

LastCall::LastCall(Saving* saving) : saving_(saving), owner_(getpid()) {
  sem_init(&alarm_, 0, 0);
  thread_ = base::start_thread("plenum-signals", [this](const std::stop_token& stop) { end_when_saved(stop); });
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], nullptr, &before_[i]);
  outer_ = listener.exchange(this);
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : signals) sigaction(signal, &action, nullptr);
}

LastCall::~LastCall() {
  for (std::size_t i = 0; i < signals.size(); ++i) {
    struct sigaction current {};
    sigaction(signals[i], nullptr, &current);
    if (current.sa_sigaction == on_signal) sigaction(signals[i], &before_[i], nullptr);
  }
  listener = outer_;
  thread_.request_stop();
  sem_post(&alarm_);
  thread_.join();
  sem_destroy(&alarm_);
}

void LastCall::on_signal(int signal, siginfo_t* info, void* context) {
  LastCall* self = listener;
  if (self == nullptr) return;
  const int error = errno;
  const struct sigaction& before = self->before_[std::ranges::find(signals, signal) - signals.begin()];
  if (getpid() != self->owner_) {  // a child of fork() is no rank
    sigaction(signal, &before, nullptr);
    raise(signal);
    return;
  }
  if (self->saving_ != nullptr) ++self->saving_->asked;
  if (before.sa_handler == SIG_DFL && signal == SIGTERM) {
    self->must_end_ = true;
    sem_post(&self->alarm_);
  } else if (before.sa_handler != SIG_DFL && before.sa_handler != SIG_IGN && before.sa_sigaction != on_signal) {
    (before.sa_flags & SA_SIGINFO) != 0 ? before.sa_sigaction(signal, info, context) : before.sa_handler(signal);
  }
  errno = error;
}

void LastCall::end_when_saved(const std::stop_token& stop) {
  while (sem_wait(&alarm_) != 0) {
  }
  if (!must_end_) return;
  const std::uint64_t request = saving_ != nullptr ? saving_->asked.load() : 0;
  const auto is_saved = [&] { return saving_ != nullptr && saving_->answered >= request; };
  const auto deadline = std::chrono::steady_clock::now() + patience_to_save;
  while (!is_saved() && !stop.stop_requested() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(10ms);
  if (!must_end_) return;
  std::signal(SIGTERM, SIG_DFL);
  kill(owner_, SIGTERM);
}

}  // namespace plenum::dsm
