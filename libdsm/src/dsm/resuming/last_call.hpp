#pragma once

#include "dsm/common/saving.hpp"

#include <semaphore.h>
#include <sys/types.h>

#include <array>
#include <csignal>
#include <thread>

namespace plenum::dsm {

/// While it lasts, SIGUSR1 and SIGTERM ask the job to save what it can. A handler that the program had still runs. If
/// SIGTERM would have ended the process, it does so once the state is saved.
class LastCall {
 public:
  /// Null for a process in no domain, which then only keeps from ending before the others have had their time.
  explicit LastCall(Saving*);
  ~LastCall();
  LastCall(const LastCall&) = delete;
  LastCall& operator=(const LastCall&) = delete;

  /// The job has succeeded, and its state is gone, so a SIGTERM that is being put off would only undo that.
  void drop() { must_end_ = false; }

 private:
  static constexpr std::array signals{SIGTERM, SIGUSR1};

  static void on_signal(int signal, siginfo_t*, void* context);
  void end_when_saved(const std::stop_token&);

  Saving* const saving_;
  const pid_t owner_;
  LastCall* outer_ = nullptr;
  std::array<struct sigaction, signals.size()> before_{};
  std::atomic<bool> must_end_ = false;
  sem_t alarm_{};
  std::jthread thread_;
};

}  // namespace plenum::dsm
