#pragma once

#include "dsm/array/geometry.hpp"

namespace plenum::dsm::files {

/// What a rank moves at a time.
inline constexpr std::size_t tile_bytes = std::size_t{1} << 20;

/// Calls visit(box) for boxes that cover `all`. Each is part of a whole number of `grain`s, with about `elements`
/// elements or else one grain. With a grain of one element, each box is a single run of `all`.
template <class F>
void for_each_tile(const Bounds& all, const Coordinates& grain, std::size_t elements, F visit) {
  if (volume(all) == 0) return;
  Coordinates first{}, shape{}, tile{};
  for (std::size_t d = 0; d < 4; ++d) {
    first[d] = all.begin[d] - all.begin[d] % grain[d];
    shape[d] = all.end[d] - first[d];
    tile[d] = std::min(grain[d], shape[d]);
  }
  for (std::size_t d = 4; d-- > 0;) {
    tile[d] = std::min(shape[d], tile[d] * std::max<std::size_t>(1, elements / volume({.end = tile})));
    if (tile[d] < shape[d]) break;
  }
  for (std::size_t i = first[0]; i < all.end[0]; i += tile[0]) {
    for (std::size_t j = first[1]; j < all.end[1]; j += tile[1]) {
      for (std::size_t k = first[2]; k < all.end[2]; k += tile[2]) {
        for (std::size_t l = first[3]; l < all.end[3]; l += tile[3]) {
          visit(intersection({{i, j, k, l}, {i + tile[0], j + tile[1], k + tile[2], l + tile[3]}}, all));
        }
      }
    }
  }
}

}  // namespace plenum::dsm::files
