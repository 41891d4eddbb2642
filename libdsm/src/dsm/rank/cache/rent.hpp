#pragma once

// When a copy pays. Reading a block at its home costs rent, which the domain's ranks add up in the block's word. Once
// that has come to the price of a copy, the next read makes one. So data that is read once is never copied, and data
// that is read often costs about twice what an early copy would have.

#include "dsm/protocol/cells.hpp"

#include <algorithm>
#include <chrono>

namespace plenum::dsm {

/// A view or a fetch under way makes a copy free.
inline bool is_paid_for(std::uint64_t word) {
  return (word & copy_word::rent) >= copy_word::price || (word & copy_word::pins) != 0;
}

/// The rent of one array's reads. It rises while the homes are slow to answer, as they are when their ranks compute.
class Tariff {
 public:
  /// For each of the `blocks` that one message reads `bytes` from.
  std::uint64_t rent_of(std::uint64_t bytes, std::uint64_t blocks, std::uint64_t block_bytes) const {
    constexpr std::uint64_t steps = copy_word::price / copy_word::rent_step;
    const std::uint64_t cost = std::max({bytes, least_lost_bytes, lost_bytes_.load(std::memory_order_relaxed)});
    return std::clamp<std::uint64_t>(steps * cost / (blocks * block_bytes), 1, steps) * copy_word::rent_step;
  }

  /// It takes a run of slow answers to raise the rent far, since the first after a lull is always slow.
  void note_answer(std::uint64_t bytes, std::chrono::nanoseconds wait) {
    const std::uint64_t before = std::max(least_lost_bytes, lost_bytes_.load(std::memory_order_relaxed));
    const auto possible = static_cast<std::uint64_t>(wait.count()) / 2;  // new copies come at about 0.5 GB/s
    const std::uint64_t lost = std::min({possible - std::min(possible, bytes), 8 * before, most_lost_bytes});
    lost_bytes_.store((3 * before + lost) / 4, std::memory_order_relaxed);
  }

 private:
  static constexpr std::uint64_t least_lost_bytes = std::uint64_t{16} << 10, most_lost_bytes = std::uint64_t{1} << 20;
  std::atomic<std::uint64_t> lost_bytes_ = 0;  // what could have travelled during the wait for an answer
};

/// A payment that meets another is lost, which does no harm.
inline void pay(BlockWord& word, std::uint64_t rent) {
  std::uint64_t seen = word.load(std::memory_order_relaxed);
  if ((seen & copy_word::valid) == 0 && !is_paid_for(seen))
    word.compare_exchange_weak(seen, seen + rent, std::memory_order_relaxed);
}

}  // namespace plenum::dsm
