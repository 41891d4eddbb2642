#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/even_split.hpp"

namespace plenum::inline base {

/// How an array of up to four dimensions is cut into blocks, which are numbered in row-major order. Dimension 0 is
/// first cut into even shares, and the blocks start afresh at each. That leaves a few block numbers with no elements.
class BlockGrid {
 public:
  /// Dimensions that an array lacks have extent 1.
  using Extents = std::array<std::uint64_t, 4>;
  struct Box {
    Extents begin, end;
  };
  /// A block's number and extent along one dimension.
  struct Cut {
    std::uint64_t block, begin, end;
  };

  /// It has no blocks.
  BlockGrid() = default;
  /// Neither `shares` nor any extent of `block` may be 0.
  BlockGrid(const Extents& shape, const Extents& block, std::uint64_t shares)
      : shape_(shape),
        block_(block),
        shares_(shape[0], shares),
        by_block_rows_(block[0]),
        blocks_per_share_(divide_up(shares_.begin(1), block[0])) {
    across_[0] = blocks_per_share_ * shares;
    for (std::size_t d = 1; d < 4; ++d) across_[d] = divide_up(shape[d], block[d]);
    blocks_ = across_[0] * across_[1] * across_[2] * across_[3];
  }

  const Extents& shape() const { return shape_; }
  const Extents& block_shape() const { return block_; }
  /// The number of blocks along each dimension.
  const Extents& across() const { return across_; }
  std::uint64_t blocks() const { return blocks_; }

  /// Of the block that has an index of the array.
  Cut cut_at(std::size_t dimension, std::uint64_t index) const {
    if (dimension == 0) {
      const std::uint64_t share = shares_.part_of(index), first = shares_.begin(share);
      const std::uint64_t number = (index - first) / by_block_rows_, begin = first + number * block_[0];
      return {share * blocks_per_share_ + number, begin, std::min(shares_.begin(share + 1), begin + block_[0])};
    }
    const std::uint64_t number = index / block_[dimension], begin = number * block_[dimension];
    return {number, begin, std::min(shape_[dimension], begin + block_[dimension])};
  }

  Box box_of(std::uint64_t block) const {
    Box box{{}, shape_};
    for (std::size_t d = 3; d > 0; --d) {
      if (across_[d] == 1) continue;
      box.begin[d] = block % across_[d] * block_[d];
      box.end[d] = std::min(shape_[d], box.begin[d] + block_[d]);
      block /= across_[d];
    }
    const std::uint64_t share = block / blocks_per_share_, end = shares_.begin(share + 1);
    box.begin[0] = std::min(end, shares_.begin(share) + block % blocks_per_share_ * block_[0]);
    box.end[0] = std::min(end, box.begin[0] + block_[0]);
    return box;
  }

 private:
  Extents shape_{}, block_{}, across_{};
  EvenSplit shares_{0, 1};
  Divisor by_block_rows_;
  std::uint64_t blocks_per_share_ = 0, blocks_ = 0;  // the first along dimension 0
};

}  // namespace plenum::inline base
