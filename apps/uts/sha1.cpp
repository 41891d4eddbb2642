#include "sha1.hpp"

#include <algorithm>
#include <bit>

namespace plenum::uts {

Digest sha1(std::span<const std::uint32_t> words) {
  constexpr Digest initial{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  std::array<std::uint32_t, 16> w{};
  std::ranges::copy(words, w.begin());
  w[words.size()] = 0x80000000;
  w[15] = 32 * words.size();

  auto [a, b, c, d, e] = initial;
#pragma GCC unroll 80
  for (unsigned t = 0; t < 80; ++t) {
    if (t >= 16) w[t % 16] = std::rotl(w[(t + 13) % 16] ^ w[(t + 8) % 16] ^ w[(t + 2) % 16] ^ w[t % 16], 1);
    const std::uint32_t mixed = t < 20   ? (d ^ (b & (c ^ d))) + 0x5a827999
                                : t < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                                : t < 60 ? ((b & c) | (d & (b | c))) + 0x8f1bbcdc
                                         : (b ^ c ^ d) + 0xca62c1d6;
    const std::uint32_t next = std::rotl(a, 5) + mixed + e + w[t % 16];
    e = d;
    d = c;
    c = std::rotl(b, 30);
    b = a;
    a = next;
  }
  return {initial[0] + a, initial[1] + b, initial[2] + c, initial[3] + d, initial[4] + e};
}

}  // namespace plenum::uts
