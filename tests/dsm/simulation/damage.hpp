#pragma once

#include "base/buffer.hpp"
#include "dsm/simulation/random.hpp"

namespace plenum::test {

/// Flips a bit, or overwrites a few bytes: with noise, or so that a number becomes huge, negative or 0.
inline void corrupt(base::Buffer& bytes, Random& random) {
  const std::size_t first = random.below(bytes.size()), kind = random.below(5);
  if (kind == 0) {
    bytes.data()[first] ^= static_cast<std::byte>(1 << random.below(8));
    return;
  }
  const std::size_t end = std::min<std::size_t>(bytes.size(), first + 1 + random.below(8));
  for (std::size_t i = first; i < end; ++i)
    bytes.data()[i] = static_cast<std::byte>(kind == 1 ? random.below(256) : kind == 2 ? 0x7f : kind == 3 ? 0xff : 0);
}

}  // namespace plenum::test
