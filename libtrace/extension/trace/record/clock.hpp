#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#if defined(__x86_64__)
#include <x86gprintrin.h>
#endif

namespace plenum::trace {

/// Turns a node's fastest counter into nanoseconds. Plain data, valid in every process of the node.
struct Calibration {
  std::uint64_t origin = 0;
  std::uint64_t scale = std::uint64_t{1} << 32;  // nanoseconds a tick, times 2^32
  bool uses_tsc = false;

  /// Takes a few milliseconds. The result reads 0 at about the time that it is returned.
  static Calibration measure();

  std::uint64_t ticks() const {
#if defined(__x86_64__)
    if (uses_tsc) return __rdtsc();
#endif
    return static_cast<std::uint64_t>(
        std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
  }

  std::int64_t now() const {
    __extension__ using Wide = __int128;
    return static_cast<std::int64_t>(
        (Wide{static_cast<std::int64_t>(ticks() - origin)} * static_cast<std::int64_t>(scale)) >> 32);
  }
};

/// The aligned clock: nanoseconds since the run began. It lives in shared memory and only ever jumps forwards.
class RunClock {
 public:
  RunClock(Calibration calibration, std::int64_t offset_ns) : calibration_(calibration), offset_(offset_ns) {}

  std::int64_t now() const { return calibration_.now() + offset(); }

  /// As now(), but not read ahead of earlier loads, such as the one that saw a lock come free.
  std::int64_t now_ordered() const {
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#endif
    return now();
  }

  /// Takes note of a message sent at `sent` by another clock, so that nothing that it causes is stamped earlier.
  void observe(std::int64_t sent) {
    const std::int64_t needed = sent - calibration_.now();
    std::int64_t current = offset();
    while (current < needed && !offset_.compare_exchange_weak(current, needed)) {
    }
  }

  std::int64_t offset() const { return offset_.load(std::memory_order_relaxed); }

 private:
  Calibration calibration_;
  std::atomic<std::int64_t> offset_;
};

}  // namespace plenum::trace
