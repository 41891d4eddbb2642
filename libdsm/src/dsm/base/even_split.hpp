#pragma once

#include <algorithm>
#include <cstdint>

namespace plenum::dsm {

constexpr std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return a / b + (a % b != 0 ? 1 : 0); }
constexpr std::uint64_t round_up(std::uint64_t a, std::uint64_t b) { return divide_up(a, b) * b; }

/// Items cut into consecutive parts whose sizes differ by at most one, the larger parts first.
class EvenSplit {
 public:
  constexpr EvenSplit(std::uint64_t items, std::uint64_t parts) : small_(items / parts), large_parts_(items % parts) {}

  constexpr std::uint64_t begin(std::uint64_t part) const { return part * small_ + std::min(part, large_parts_); }
  constexpr std::uint64_t part_of(std::uint64_t item) const {
    return item < large_parts_ * (small_ + 1) ? item / (small_ + 1) : (item - large_parts_) / small_;
  }

 private:
  std::uint64_t small_, large_parts_;
};

}  // namespace plenum::dsm
