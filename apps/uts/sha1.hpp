#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace plenum::uts {

/// Twenty bytes, as five big-endian words.
using Digest = std::array<std::uint32_t, 5>;

inline constexpr std::size_t most_hashed_words = 6;

/// SHA-1 of big-endian words.
Digest sha1(std::span<const std::uint32_t> words);

}  // namespace plenum::uts
