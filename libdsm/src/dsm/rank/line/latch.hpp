#pragma once

#include "dsm/rank/line/link.hpp"

#include <atomic>
#include <mutex>

namespace plenum::dsm {

/// A lock among a rank's threads. It waits through the link, and so serves meanwhile, and works on the seeded network.
class Latch {
 public:
  explicit Latch(Link& link) : link_(link) {}

  bool try_lock() {
    State expected = free;
    return state_.compare_exchange_strong(expected, held, std::memory_order_acquire);
  }
  void lock() {
    if (try_lock()) [[likely]]
      return;
    while (state_.exchange(wanted) != free) link_.wait([this] { return state_ != wanted; }, Clock::time_point::max());
  }
  void unlock() {
    if (state_.exchange(free) == wanted) [[unlikely]]
      link_.wake_threads();
  }

 private:
  enum State : std::uint8_t { free, held, wanted };

  Link& link_;
  std::atomic<State> state_ = free;
};

}  // namespace plenum::dsm
