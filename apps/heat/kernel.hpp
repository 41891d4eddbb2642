#pragma once

#include <array>
#include <cstddef>
#include <vector>

/// Explicit steps of the heat equation, with seven points, on a periodic cube of `size` points a side.
namespace plenum::heat {

using Triple = std::array<std::size_t, 3>;

/// A box of the cube, whose values lie in row-major order with no gaps.
struct Block {
  std::size_t points() const { return extents[0] * extents[1] * extents[2]; }
  /// The layer of points just below (side 0) or above it along an axis, across the cube's edge if need be.
  Block face(std::size_t axis, std::size_t side) const {
    Block layer = *this;
    layer.begin[axis] = (begin[axis] + (side == 0 ? size - 1 : extents[axis])) % size;
    layer.extents[axis] = 1;
    return layer;
  }

  std::size_t size;
  Triple begin, extents;
};

/// The values of a block's faces, by axis and side. It needs none along an axis that it spans.
struct Halo {
  explicit Halo(const Block&);
  /// Calls visit(axis, side, values) for each face that is needed.
  template <class F>
  void for_each_face(F visit) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (std::size_t side = 0; side < 2 && !faces[axis][side].empty(); ++side) visit(axis, side, faces[axis][side]);
    }
  }

  std::array<std::array<std::vector<double>, 2>, 3> faces;
};

/// Sets a block to a sum of waves.
void initialise(const Block&, double* values);

/// Computes the next values of the block's planes from `first` up to `last`.
void relax(const Block&, const double* values, const Halo&, double* next, std::size_t first, std::size_t last);

/// The greatest difference from the exact result of `steps`, in which each wave has shrunk by a known factor.
double error_after(std::size_t steps, const Block&, const double* values);
/// Far above the errors of rounding, and far below that of one stale face.
inline constexpr double tolerance = 1e-11;

}  // namespace plenum::heat
