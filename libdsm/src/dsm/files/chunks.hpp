#pragma once

#include "dsm/array/geometry.hpp"

namespace plenum::dsm::files {

/// How a saved dataset is cut into chunks. Each is a single run of elements that fits HDF5's default chunk cache, or
/// else one element. A chunk at an edge is stored whole, so the cut is one that wastes at most a sixty-fourth.
class Chunks {
 public:
  Chunks(const Coordinates& shape, std::size_t element_bytes) : shape_(shape), element_bytes_(element_bytes) {
    std::size_t room = std::max<std::size_t>(1, (std::size_t{1} << 20) / element_bytes);
    for (std::size_t d = 4; d-- > 0;) {
      const std::size_t length = std::max<std::size_t>(shape[d], 1);
      std::size_t& extent = extents_[d] = divide_up(length, divide_up(length, room));
      while (round_up(length, extent) - length > length / 64) --extent;
      grid_[d] = divide_up(shape[d], extent);
      room = extent == length ? room / extent : 1;
    }
  }

  const Coordinates& extents() const { return extents_; }
  std::size_t bytes_each() const { return volume({.end = extents_}) * element_bytes_; }
  std::size_t count() const { return volume({.end = grid_}); }

  /// The numbers of the chunks that begin in these rows.
  Range beginning_in(Range rows) const {
    const std::size_t abreast = grid_[1] * grid_[2] * grid_[3];
    return {divide_up(rows.begin, extents_[0]) * abreast, divide_up(rows.end, extents_[0]) * abreast};
  }

  Bounds box_of(std::size_t number) const {
    Bounds box{};
    for (std::size_t d = 4; d-- > 0; number /= grid_[d]) {
      box.begin[d] = number % grid_[d] * extents_[d];
      box.end[d] = std::min(box.begin[d] + extents_[d], shape_[d]);
    }
    return box;
  }

 private:
  Coordinates shape_, extents_{}, grid_{};
  std::size_t element_bytes_;
};

}  // namespace plenum::dsm::files
