#pragma once

#include "dsm/array/geometry.hpp"

namespace plenum::dsm::files {

/// What a rank moves at a time.
inline constexpr std::size_t tile_bytes = std::size_t{1} << 20;

/// Calls visit(box) for boxes that cover `rows` of an array. Each is part of a whole number of `grain`s, with about
/// `elements` elements or else one grain. With a grain of one element, each box is a single run.
template <class F>
void for_each_tile(const Coordinates& shape, Range rows, const Coordinates& grain, std::size_t elements, F visit) {
  const Bounds all{{rows.begin, 0, 0, 0}, {rows.end, shape[1], shape[2], shape[3]}};
  if (volume(all) == 0) return;
  Coordinates tile{};
  for (std::size_t d = 0; d < 4; ++d) tile[d] = std::min(grain[d], shape[d]);
  for (std::size_t d = 4; d-- > 0;) {
    tile[d] = std::min(shape[d], tile[d] * std::max<std::size_t>(1, elements / volume({.end = tile})));
    if (tile[d] < shape[d]) break;
  }
  for (std::size_t i = rows.begin - rows.begin % tile[0]; i < rows.end; i += tile[0]) {
    for (std::size_t j = 0; j < shape[1]; j += tile[1]) {
      for (std::size_t k = 0; k < shape[2]; k += tile[2]) {
        for (std::size_t l = 0; l < shape[3]; l += tile[3]) {
          visit(intersection({{i, j, k, l}, {i + tile[0], j + tile[1], k + tile[2], l + tile[3]}}, all));
        }
      }
    }
  }
}

}  // namespace plenum::dsm::files
