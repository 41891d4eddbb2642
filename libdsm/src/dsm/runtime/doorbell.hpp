#pragma once

#include "dsm/common/job.hpp"

#include <plenum/detail/function_ref.hpp>

#include <atomic>
#include <cstdint>

namespace plenum::dsm {

/// Where a process's threads sleep, and any thread of any process that maps it can wake them all. Ringing costs one
/// load while they are awake. (std::atomic::wait does not work between processes.)
class alignas(64) Doorbell {
 public:
  /// Sleeps until it is rung or the deadline comes, unless the condition holds already.
  void wait(detail::FunctionRef<bool()> condition, Clock::time_point deadline);
  /// The caller has made the condition true with a sequentially consistent write.
  void ring() {
    if ((word_.load() & armed) != 0) wake();
  }
  bool has_sleeper() const {
    return (word_.load(std::memory_order_relaxed) & armed) != 0 && sleepers_.load(std::memory_order_relaxed) != 0;
  }

 private:
  static constexpr std::uint32_t armed = 1;

  void wake();

  std::atomic<std::uint32_t> word_;  // a count of rings, above `armed`
  std::atomic<std::uint32_t> sleepers_;
};

/// Tells the processor that this thread spins.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace plenum::dsm
