#include "dsm/files/checksum.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace plenum::dsm::files {
namespace {

static_assert(std::endian::native == std::endian::little);

using Lanes [[gnu::vector_size(16)]] = std::uint32_t;
constexpr std::uint64_t words_per_step = sizeof(Lanes) / 2;
constexpr std::size_t most_steps = 256;  // before a lane could overflow

/// A one's complement sum is zero only if all its terms were.
std::uint64_t reduced(std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 0xffff + 1; }

}  // namespace

// HDF5 sums big-endian words. Swapping the bytes of every word swaps those of both sums, so that is done once, last.
Checksum fletcher32(Bytes bytes) {
  std::uint64_t sum = 0, sum_of_sums = 0;
  while (const std::size_t steps = std::min(most_steps, bytes.size() / sizeof(Lanes))) {
    Lanes even{}, odd{}, even_sums{}, odd_sums{};
    for (const std::byte *next = bytes.data(), *end = next + steps * sizeof(Lanes); next != end;
         next += sizeof(Lanes)) {
      Lanes words;
      std::memcpy(&words, next, sizeof words);
      even_sums += even += words & 0xffff;
      odd_sums += odd += words >> 16;
    }
    sum_of_sums += steps * words_per_step * sum;
    for (std::uint64_t lane = 0; lane < words_per_step / 2; ++lane) {
      sum += even[lane] + odd[lane];
      sum_of_sums += words_per_step * even_sums[lane] - 2 * lane * even[lane];
      sum_of_sums += words_per_step * odd_sums[lane] - (2 * lane + 1) * odd[lane];
    }
    sum = reduced(sum);
    sum_of_sums = reduced(sum_of_sums);
    bytes = bytes.subspan(steps * sizeof(Lanes));
  }
  for (std::size_t i = 0; i < bytes.size(); i += 2) {
    std::uint16_t word = 0;
    std::memcpy(&word, &bytes[i], std::min<std::size_t>(2, bytes.size() - i));
    sum_of_sums += sum += word;
  }
  const auto byte = [](std::uint64_t total, int shift) { return static_cast<std::byte>(reduced(total) >> shift); };
  return {byte(sum, 8), byte(sum, 0), byte(sum_of_sums, 8), byte(sum_of_sums, 0)};
}

}  // namespace plenum::dsm::files
