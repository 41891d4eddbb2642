#pragma once

// Loops over boxes in memory. Along its last dimension each box has no gaps.

#include "dsm/array/boxes.hpp"

namespace plenum::dsm::algebra {

/// Calls visit(offsets, length) for the longest runs that a box has under each set of strides.
template <std::size_t count, class F>
void for_each_common_run(Coordinates extents, const std::array<Coordinates, count>& strides, F visit) {
  std::size_t length = 1;
  for (std::size_t d = 4; d-- > 0;) {
    const auto goes_on = [&](const Coordinates& each) { return each[d] == length; };
    if (extents[d] != 1 && !std::ranges::all_of(strides, goes_on)) break;
    length *= std::exchange(extents[d], 1);
  }
  for (std::size_t i = 0; i < extents[0]; ++i) {
    for (std::size_t j = 0; j < extents[1]; ++j) {
      for (std::size_t k = 0; k < extents[2]; ++k) {
        std::array<std::size_t, count> offsets;
        for (std::size_t n = 0; n < count; ++n) offsets[n] = i * strides[n][0] + j * strides[n][1] + k * strides[n][2];
        visit(offsets, length);
      }
    }
  }
}

void scale_box(const detail::Type&, const Coordinates& extents, const Destination&, const void* alpha);
/// out = alpha a + beta b, where `out` may be either.
void add_boxes(const detail::Type&, const Coordinates& extents, const Destination& out, const void* alpha,
               const Source& a, const void* beta, const Source& b);
/// Replaces each element with the mean of it and the other's, which has the same bits either way round.
void average_boxes(const detail::Type&, const Coordinates& extents, const Destination&, const Source& other);
/// `extents` are those of `to`.
void transpose_box(const detail::Type&, const Coordinates& extents, const Destination& to, const Source& from);

}  // namespace plenum::dsm::algebra
