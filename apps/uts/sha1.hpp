#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace plenum::uts {

/// Twenty bytes, as five big-endian words.
using Digest = std::array<std::uint32_t, 5>;

/// SHA-1 of up to 13 big-endian words, which fit in one block.
Digest sha1(std::span<const std::uint32_t> words);

}  // namespace plenum::uts
