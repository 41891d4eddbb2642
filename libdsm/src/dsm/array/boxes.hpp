#pragma once

// Boxes of indices, and where their elements lie in memory.

#include "dsm/array/arithmetic.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>

namespace plenum::dsm {

using detail::Bounds;
using detail::Coordinates;

inline Coordinates extents_of(const Bounds& box) {
  return {box.end[0] - box.begin[0], box.end[1] - box.begin[1], box.end[2] - box.begin[2], box.end[3] - box.begin[3]};
}

inline std::uint64_t volume(const Bounds& box) {
  const Coordinates extents = extents_of(box);
  return extents[0] * extents[1] * extents[2] * extents[3];
}

inline Bounds box_at(const Coordinates& index) {
  return {index, {index[0] + 1, index[1] + 1, index[2] + 1, index[3] + 1}};
}

inline Coordinates last_index(const Bounds& box) {
  return {box.end[0] - 1, box.end[1] - 1, box.end[2] - 1, box.end[3] - 1};
}

inline Bounds intersection(Bounds a, const Bounds& b) {
  for (std::size_t d = 0; d < 4; ++d) {
    a.begin[d] = std::max(a.begin[d], b.begin[d]);
    a.end[d] = std::max(a.begin[d], std::min(a.end[d], b.end[d]));
  }
  return a;
}

inline bool overlap(const Bounds& a, const Bounds& b) { return volume(intersection(a, b)) > 0; }
inline bool contains(const Bounds& outer, const Bounds& inner) {
  return volume(intersection(outer, inner)) == volume(inner);
}

/// Whether a box is in bounds, and does not end before it begins.
inline bool is_in_bounds(const Bounds& box, const Coordinates& shape) {
  return std::ranges::equal(box.begin, box.end, std::less_equal()) &&
         std::ranges::equal(box.end, shape, std::less_equal());
}

/// The same box, where the index `from` has become `to`.
inline Bounds translated(Bounds box, const Coordinates& from, const Coordinates& to) {
  for (std::size_t d = 0; d < 4; ++d) {
    box.begin[d] += to[d] - from[d];
    box.end[d] += to[d] - from[d];
  }
  return box;
}

/// Calls visit(part) for boxes that make up what is outside `hole` of a box.
template <class F>
void for_each_outside(Bounds box, const Bounds& hole, F visit) {
  if (!overlap(box, hole)) return visit(box);
  for (std::size_t d = 0; d < 4; ++d) {
    Bounds before = box, after = box;
    before.end[d] = box.begin[d] = std::max(box.begin[d], hole.begin[d]);
    after.begin[d] = box.end[d] = std::min(box.end[d], hole.end[d]);
    if (volume(before) > 0) visit(before);
    if (volume(after) > 0) visit(after);
  }
}

inline std::uint64_t offset_in(const Coordinates& shape, const Coordinates& index) {
  return ((index[0] * shape[1] + index[1]) * shape[2] + index[2]) * shape[3] + index[3];
}

inline Coordinates index_in(const Coordinates& shape, std::uint64_t offset) {
  Coordinates index{};
  for (std::size_t d = 4; d-- > 0; offset /= shape[d]) index[d] = offset % shape[d];
  return index;
}

/// Of row-major order.
inline Coordinates strides_of(const Coordinates& shape) {
  return {shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1};
}

/// How many elements lie from one index to another.
inline std::uint64_t distance(const Coordinates& from, const Coordinates& to, const Coordinates& strides) {
  std::uint64_t sum = 0;
  for (std::size_t d = 0; d < 4; ++d) sum += (to[d] - from[d]) * strides[d];
  return sum;
}

/// The elements from `begin` up to `end`: enough to tell that two accesses are far apart.
struct Hull {
  std::uint64_t begin = ~std::uint64_t{0}, end = 0;

  static Hull everything() { return {0, ~std::uint64_t{0}}; }
  void add(std::uint64_t offset, std::uint64_t count) {
    *this = {std::min(begin, offset), std::max(end, offset + count)};
  }
  bool overlaps(Hull other) const { return begin < other.end && other.begin < end; }
};

/// In row-major order, of a box that is in bounds.
inline Hull hull_of(const Coordinates& shape, const Bounds& box) {
  if (volume(box) == 0) return {};
  return {offset_in(shape, box.begin), offset_in(shape, last_index(box)) + 1};
}

/// Elements of an array's storage that lie on a grid. It is not empty.
struct Slab {
  std::uint64_t offset = 0;
  Coordinates extents{1, 1, 1, 1}, strides{};

  std::uint64_t count() const { return volume({.end = extents}); }
  Hull hull() const { return {offset, offset + distance({}, last_index({.end = extents}), strides) + 1}; }
  /// `within` counts from its first element.
  Slab part(const Bounds& within) const {
    return {offset + distance({}, within.begin, strides), extents_of(within), strides};
  }
  friend bool operator==(const Slab&, const Slab&) = default;
};

/// Memory that has a box's elements.
template <class Byte>
struct Spaced {
  Byte* data;
  Coordinates strides;

  /// That of the box which begins at `to`, if this one begins at `from`.
  Spaced moved(const Coordinates& from, const Coordinates& to, std::size_t element_bytes) const {
    return {data + distance(from, to, strides) * element_bytes, strides};
  }
};
using Source = Spaced<const std::byte>;
using Destination = Spaced<std::byte>;

/// Calls visit(offset, count) for each longest run of a box, in order.
template <class F>
void for_each_run(const Coordinates& shape, const Bounds& box, F visit) {
  if (volume(box) == 0) return;
  Coordinates end = box.end;
  std::uint64_t count = 1;
  for (std::size_t d = 4; d-- > 0;) {
    count *= box.end[d] - box.begin[d];
    end[d] = box.begin[d] + 1;
    if (box.end[d] - box.begin[d] != shape[d]) break;
  }
  for (std::size_t i = box.begin[0]; i < end[0]; ++i) {
    for (std::size_t j = box.begin[1]; j < end[1]; ++j) {
      for (std::size_t k = box.begin[2]; k < end[2]; ++k) visit(offset_in(shape, {i, j, k, box.begin[3]}), count);
    }
  }
}

/// Calls visit(to, from, plane) for the largest planes that make up a box which is not empty, in order. `to` and `from`
/// are a plane's offsets under the two sets of strides.
template <class F>
void for_each_plane(const Coordinates& extents, const Coordinates& to, const Coordinates& from, F visit) {
  struct Axis {
    std::uint64_t count = 1, to = 0, from = 0;
  };
  std::array<Axis, 5> axes{{{1, 1, 1}}};  // the fastest first, and that one has no gaps
  std::size_t last = 0;
  for (std::size_t d = 4; d-- > 0;) {
    Axis& inner = axes[last];
    if (extents[d] == 1 || (to[d] == inner.to * inner.count && from[d] == inner.from * inner.count)) {
      inner.count *= extents[d];
    } else {
      axes[++last] = {extents[d], to[d], from[d]};
    }
  }
  const Plane plane{axes[1].count, axes[0].count, axes[1].to, axes[1].from};
  for (std::uint64_t i = 0; i < axes[4].count; ++i) {
    for (std::uint64_t j = 0; j < axes[3].count; ++j) {
      for (std::uint64_t k = 0; k < axes[2].count; ++k) {
        visit(i * axes[4].to + j * axes[3].to + k * axes[2].to, i * axes[4].from + j * axes[3].from + k * axes[2].from,
              plane);
      }
    }
  }
}

/// The same, but calls visit(to, from, count) for each row.
template <class F>
void for_each_row(const Coordinates& extents, const Coordinates& to, const Coordinates& from, F visit) {
  for_each_plane(extents, to, from, [&](std::uint64_t to_offset, std::uint64_t from_offset, const Plane& plane) {
    for (std::uint64_t row = 0; row < plane.rows; ++row)
      visit(to_offset + row * plane.to_stride, from_offset + row * plane.from_stride, plane.length);
  });
}

inline void copy_box(const detail::Type& type, const Coordinates& extents, const Destination& to, const Source& from) {
  for_each_plane(extents, to.strides, from.strides, [&](std::uint64_t into, std::uint64_t out_of, const Plane& plane) {
    perform(type, Action::put, to.data + into * type.size, from.data + out_of * type.size, plane);
  });
}

/// Calls visit(piece) for boxes of at most `most` elements, but at least one, that make up a box, in order.
template <class F>
void cut_into_pieces(const Bounds& box, std::uint64_t most, F visit) {
  if (volume(box) == 0) return;
  if (volume(box) <= most) return visit(box);
  const Coordinates extents = extents_of(box);
  Coordinates step{};
  for (std::size_t d = 4; d-- > 0; most /= extents[d]) {
    const std::uint64_t longest = std::clamp<std::uint64_t>(most, 1, extents[d]);
    const std::uint64_t pieces = (extents[d] + longest - 1) / longest;
    step[d] = (extents[d] + pieces - 1) / pieces;
  }
  for (std::size_t i = box.begin[0]; i < box.end[0]; i += step[0]) {
    for (std::size_t j = box.begin[1]; j < box.end[1]; j += step[1]) {
      for (std::size_t k = box.begin[2]; k < box.end[2]; k += step[2]) {
        for (std::size_t l = box.begin[3]; l < box.end[3]; l += step[3])
          visit(intersection({{i, j, k, l}, {i + step[0], j + step[1], k + step[2], l + step[3]}}, box));
      }
    }
  }
}

/// Whether two of a box's elements would lie in one place.
bool overlaps_itself(const Coordinates& extents, const Coordinates& strides);

}  // namespace plenum::dsm
