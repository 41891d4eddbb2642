#pragma once

#include <chrono>
#include <utility>

namespace plenum::dsm {

/// Follows one thread's waits for an interpreter, which has a lock to let go of and signals to act on.
class Waiter {
 public:
  static constexpr std::chrono::milliseconds longest_sleep{100};

  static Waiter* of_this_thread() { return current_; }
  /// Returns the one before it. Either may be null.
  static Waiter* install(Waiter* waiter) { return std::exchange(current_, waiter); }
  /// From then on this thread's calls throw RankLost, as in a doomed job. What they broke off cannot be taken up again,
  /// so the rank can only close.
  static bool has_given_up() { return current_ != nullptr && current_->gives_up_; }

  // Neither may call Plenum, since the thread may hold its latches.
  virtual void before_wait() noexcept = 0;
  virtual void after_sleep() noexcept = 0;

 protected:
  ~Waiter() = default;

  bool gives_up_ = false;

 private:
  [[gnu::tls_model("initial-exec")]] static constinit thread_local Waiter* current_;
};

}  // namespace plenum::dsm
