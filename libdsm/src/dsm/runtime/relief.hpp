#pragma once

#include "dsm/common/job.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace plenum::dsm {

/// How long a server's thread may rest because its rank, which waits every few microseconds, serves in its place. Each
/// of the thread's wake-ups would then only take the core from the rank. The rest doubles while that lasts.
class Relief {
 public:
  /// For the rank, when it stops serving.
  void note_visit(Clock::time_point now) {
    visits_.store(visits_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    last_visit_.store(now, std::memory_order_relaxed);
  }

  /// For the thread, before each rest.
  Clock::duration grant(Clock::time_point now) {
    using namespace std::chrono_literals;
    constexpr auto longest_gap = 100us, longest_rest = 1000us;
    const std::int64_t visits = visits_.load(std::memory_order_relaxed);
    const bool is_steady =
        (visits - std::exchange(visits_before_, visits)) * longest_gap >= now - std::exchange(before_, now);
    const bool goes_on = now - last_visit_.load(std::memory_order_relaxed) <= longest_gap;
    return rest_ = !is_steady ? rest_ / 4
                   : goes_on  ? std::min<Clock::duration>(2 * rest_ + 15us, longest_rest)
                              : rest_ / 2;
  }

 private:
  std::atomic<std::int64_t> visits_ = 0;
  std::atomic<Clock::time_point> last_visit_{};
  Clock::time_point before_;
  Clock::duration rest_{};
  std::int64_t visits_before_ = 0;
};

}  // namespace plenum::dsm
