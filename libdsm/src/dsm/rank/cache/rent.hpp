#pragma once

// When a copy pays. Reading a block at its home costs rent, which the domain's ranks add up in the block's word. Once
// that has come to the price of a copy, the next read makes one. So data that is read once is never copied, and data
// that is read often costs about twice what an early copy would have.

#include "dsm/protocol/cells.hpp"

#include <algorithm>

namespace plenum::dsm {

/// A view or a fetch under way makes a copy free.
inline bool is_paid_for(std::uint64_t word) {
  return (word & copy_word::rent) >= copy_word::price || (word & copy_word::pins) != 0;
}

/// For each of the `blocks` that one message reads `bytes` from.
inline std::uint64_t rent_of(std::uint64_t bytes, std::uint64_t blocks, std::uint64_t block_bytes) {
  constexpr std::uint64_t round_trip_bytes = std::uint64_t{16} << 10;  // what could have travelled in that time
  constexpr std::uint64_t steps = copy_word::price / copy_word::rent_step;
  return std::clamp<std::uint64_t>(steps * std::max(bytes, round_trip_bytes) / (blocks * block_bytes), 1, steps) *
         copy_word::rent_step;
}

/// A payment that meets another is lost, which does no harm.
inline void pay(BlockWord& word, std::uint64_t rent) {
  std::uint64_t seen = word.load(std::memory_order_relaxed);
  if ((seen & copy_word::valid) == 0 && !is_paid_for(seen))
    word.compare_exchange_weak(seen, seen + rent, std::memory_order_relaxed);
}

}  // namespace plenum::dsm
