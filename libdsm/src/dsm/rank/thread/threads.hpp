#pragma once

#include "base/buffer.hpp"
#include "trace/record/recorder.hpp"

#include <plenum/detail/fast_paths.hpp>

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace plenum::dsm {

/// What one thread has of its own in one rank.
struct ThreadContext {
  std::uint32_t index = 0;   ///< the lowest that no living thread has; the runtime starts in thread 0
  std::uint64_t serial = 0;  ///< never 0, and never used again
  trace::Recorder* recorder = nullptr;
  std::unique_ptr<trace::Recorder> own_recorder{};

  /// Mutexes that it has locked, less those that it has unlocked. Only it writes this.
  std::atomic<int> locks = 0;
  std::atomic<int> locks_when_diverted = 0;
  void count_lock(int change) {
    locks.store(locks.load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
  }

  /// The value of the variable that it read last.
  std::uint64_t word = 0;
  std::shared_ptr<const Buffer> value{};
};

/// The threads that use a rank. Each gets a context at its first call, which goes when the thread ends.
class Threads : public std::enable_shared_from_this<Threads> {
 public:
  ThreadContext& current() {
    const detail::ThreadMark& mark = detail::this_thread;
    if (mark.runtime != this) [[unlikely]]
      enter();
    return *static_cast<ThreadContext*>(mark.context);
  }
  /// The calling thread's.
  trace::Recorder& recorder() { return recorder_.attached() ? *current().recorder : recorder_; }
  /// That of thread 0, from which the others come. Attach it before any other thread calls.
  trace::Recorder& first_recorder() { return recorder_; }

  std::size_t count() const;
  /// Notes each thread's locks in `locks_when_diverted`, and returns the rank's.
  int note_locks();
  /// Threads need not keep their contexts any longer.
  void close() { closed_ = true; }

  /// Gives up all the calling thread's contexts, as its end does.
  static void end_thread();

 private:
  struct Membership;

  void enter();
  ThreadContext& add();
  void remove(const ThreadContext&);

  trace::Recorder recorder_;
  std::atomic<bool> closed_ = false;
  mutable std::mutex mutex_;                              // no one waits for a message while it holds this
  std::vector<std::unique_ptr<ThreadContext>> contexts_;  // by index, with gaps
  std::uint64_t last_serial_ = 0;
  int locks_of_the_ended_ = 0;
};

}  // namespace plenum::dsm
