#include "dsm/algebra/binned_sum.hpp"

#include "dsm/algebra/lanes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace plenum::dsm::algebra {
namespace {

// Bin n counts in units of 2^(40 n - 1074), and holds terms below half the next bin's unit.
constexpr int bin_bits = 40, highest_bin = 52, mantissa_bits = 52;
constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63, infinite = std::uint64_t{2047} << mantissa_bits;
constexpr std::size_t packed_bin_bytes = 10;

std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }

/// The bits of the least magnitude that a bin does not hold.
std::uint64_t limit_of(int bin) {
  return static_cast<std::uint64_t>(std::min(bin_bits * bin - 12, 2047)) << mantissa_bits;
}
int bin_for(std::uint64_t magnitude) { return (static_cast<int>(magnitude >> mantissa_bits) + 12) / bin_bits + 1; }

/// A number whose last bit is the bin's unit. Adding it to a term rounds that to whole units, which the bits then
/// count.
double pivot_of(int bin) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(2 * (bin_bits * bin + 1) + 1) << (mantissa_bits - 1));
}

struct Slices {
  std::array<std::int64_t, 3> sums;
  bool fit;  // or else the sums mean nothing
};

[[gnu::always_inline]] inline Slices slice(const double* a, const double* b, std::size_t count, int top) {
  // The highest bin's pivot would overflow, so there the terms move down by one.
  const int bin = std::min(top, highest_bin - 1);
  const double factor = top == bin ? 1 : 0x1p-40, high = pivot_of(bin), middle = pivot_of(bin - 1),
               low = pivot_of(bin - 2);
  const std::uint64_t greatest = limit_of(top) - 1;
  std::uint64_t highs = 0, middles = 0, lows = 0, excess = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double product = a[i] * b[i], term = product * factor;
    const double first = term + high, rest = term - (first - high);
    const double second = rest + middle, third = rest - (second - middle) + low;
    excess |= greatest - (bits_of(product) & ~sign_bit);
    highs += bits_of(first);
    middles += bits_of(second);
    lows += bits_of(third);
  }
  const auto units = [&](std::uint64_t sum, double pivot) {
    return static_cast<std::int64_t>(sum - count * bits_of(pivot));
  };
  return {{units(highs, high), units(middles, middle), units(lows, low)}, (excess & sign_bit) == 0};
}

Slices slice_quickly(const double* a, const double* b, std::size_t count, int top) {
  return in_widest_lanes([=] { return slice(a, b, count, top); });
}

}  // namespace

void BinnedSum::raise_to(int top) {
  for (; top_ < top; ++top_) bins_ = {0, bins_[0], bins_[1]};
}

bool BinnedSum::make_room_for(const double* a, const double* b, std::size_t count) {
  std::uint64_t greatest = 0;
  for (std::size_t i = 0; i < count; ++i) greatest = std::max(greatest, bits_of(a[i] * b[i]) & ~sign_bit);
  if (greatest < infinite) {
    raise_to(bin_for(greatest));
    return true;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const double product = a[i] * b[i];
    if (!std::isfinite(product)) infinities_ |= std::isnan(product) ? 3 : product > 0 ? 1 : 2;
  }
  return false;
}

/// It bets that a batch fits the bins so far, and seldom has to go through one again.
void BinnedSum::add_products(const double* a, const double* b, std::size_t count) {
  constexpr std::size_t batch = 1024, sample = 8;
  if (top_ < kept) make_room_for(a, b, std::min(count, sample));
  for (std::size_t done = 0; done < count; done += batch) {
    const std::size_t length = std::min(batch, count - done);
    Slices slices = slice_quickly(a + done, b + done, length, top_);
    if (!slices.fit) {
      if (!make_room_for(a + done, b + done, length)) continue;
      slices = slice_quickly(a + done, b + done, length, top_);
    }
    for (int i = 0; i < kept; ++i) bins_[i] += slices.sums[i];
  }
}

BinnedSum::Packed BinnedSum::packed() const {
  static_assert(std::endian::native == std::endian::little);
  Packed bytes{static_cast<std::byte>(top_), std::byte{infinities_}};
  for (int i = 0; i < kept; ++i) std::memcpy(&bytes[2 + i * packed_bin_bytes], &bins_[i], packed_bin_bytes);
  return bytes;
}

void BinnedSum::add(const Packed& bytes) {
  constexpr int spare_bits = 128 - 8 * packed_bin_bytes;
  const int top = std::to_integer<int>(bytes[0]);
  infinities_ |= std::to_integer<std::uint8_t>(bytes[1]);
  raise_to(top);
  for (int i = 0; i + top_ - top < kept; ++i) {
    __int128_t bin = 0;
    std::memcpy(&bin, &bytes[2 + i * packed_bin_bytes], packed_bin_bytes);
    bins_[i + top_ - top] += bin << spare_bits >> spare_bits;
  }
}

long double BinnedSum::value() const {
  using Limits = std::numeric_limits<long double>;
  if (infinities_ != 0)
    return infinities_ == 3 ? Limits::quiet_NaN() : infinities_ == 1 ? Limits::infinity() : -Limits::infinity();
  constexpr __int128_t base = __int128_t{1} << bin_bits;
  const __int128_t high = bins_[0] * base + bins_[1] + (bins_[2] >> bin_bits);
  const auto low = static_cast<std::int64_t>(bins_[2] & (base - 1));
  return std::ldexp(static_cast<long double>(high) * 0x1p40L + low, bin_bits * (top_ - 2) - 1074);
}

}  // namespace plenum::dsm::algebra
