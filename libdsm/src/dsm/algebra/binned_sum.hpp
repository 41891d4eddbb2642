#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace plenum::dsm::algebra {

/// A sum of doubles whose bits do not depend on their order or grouping, after Demmel and Nguyen's binned sums. Fixed
/// powers of two, 40 apart, cut each term into slices, and the slices of each bin add up exactly, as integers. It keeps
/// the bin of the largest term and the two below, so a term loses at most 2^-80 of the largest.
class BinnedSum {
 public:
  /// Small enough for a meeting in memory. It has room for 2^40 terms.
  using Packed = std::array<std::byte, 32>;

  /// Each product is first rounded to a double.
  void add_products(const double* a, const double* b, std::size_t count);
  void add(const Packed&);
  Packed packed() const;
  long double value() const;

 private:
  static constexpr int kept = 3;

  /// Returns false if a product is not finite, and then the bins no longer matter.
  bool make_room_for(const double* a, const double* b, std::size_t count);
  void raise_to(int top);

  int top_ = kept - 1;
  std::array<__int128_t, kept> bins_{};  // from the top down
  std::uint8_t infinities_ = 0;          // a bit for each sign; a NaN counts as both
};

}  // namespace plenum::dsm::algebra
