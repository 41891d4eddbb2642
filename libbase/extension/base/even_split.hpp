#pragma once

#include <algorithm>
#include <cstdint>

namespace plenum::inline base {

constexpr std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return a / b + (a % b != 0 ? 1 : 0); }
constexpr std::uint64_t round_up(std::uint64_t a, std::uint64_t b) { return divide_up(a, b) * b; }

/// Divides by a fixed number. Below 2^32 a multiplication by its reciprocal is exact, and several times faster.
class Divisor {
 public:
  constexpr explicit Divisor(std::uint64_t value = 1)
      : value_(value), reciprocal_(value > 1 && value >> 32 == 0 ? ~std::uint64_t{0} / value + 1 : 0) {}

  friend constexpr std::uint64_t operator/(std::uint64_t number, Divisor divisor) {
    if (divisor.reciprocal_ == 0 || number >> 32 != 0) return number / divisor.value_;
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(number) * divisor.reciprocal_ >> 64);
  }

 private:
  std::uint64_t value_, reciprocal_;
};

/// Items cut into consecutive parts whose sizes differ by at most one, the larger parts first.
class EvenSplit {
 public:
  constexpr EvenSplit(std::uint64_t items, std::uint64_t parts) : small_(items / parts), large_parts_(items % parts) {}

  constexpr std::uint64_t begin(std::uint64_t part) const { return part * small_ + std::min(part, large_parts_); }
  constexpr std::uint64_t part_of(std::uint64_t item) const {
    return item < large_parts_ * (small_ + 1) ? item / by_large_ : (item - large_parts_) / by_small_;
  }

 private:
  std::uint64_t small_, large_parts_;
  Divisor by_small_{small_}, by_large_{small_ + 1};
};

}  // namespace plenum::inline base
