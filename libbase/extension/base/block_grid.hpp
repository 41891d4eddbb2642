#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/even_split.hpp"

namespace plenum::inline base {

/// How an array of up to four dimensions is cut into blocks, which are numbered in row-major order. Dimension 0 is
/// first cut into shares, and the blocks start afresh at each. Every share has as many block numbers as the largest, so
/// some have no elements.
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
  BlockGrid(const Extents& shape, const Extents& block, std::uint64_t even_shares)
      : shape_(shape), block_(block), even_(shape[0], even_shares), by_block_rows_(block[0]) {
    count_blocks(even_shares, even_.begin(1));
  }
  /// `edges` has the beginning of each share, and the end of the last.
  BlockGrid(const Extents& shape, const Extents& block, std::vector<std::uint64_t> edges)
      : shape_(shape), block_(block), edges_(std::move(edges)), by_block_rows_(block[0]) {
    std::uint64_t largest = 0;
    for (std::size_t i = 1; i < edges_.size(); ++i) largest = std::max(largest, edges_[i] - edges_[i - 1]);
    count_blocks(edges_.size() - 1, largest);
  }

  const Extents& shape() const { return shape_; }
  const Extents& block_shape() const { return block_; }
  /// The number of blocks along each dimension.
  const Extents& across() const { return across_; }
  std::uint64_t blocks() const { return blocks_; }

  /// Of the block that has an index of the array.
  Cut cut_at(std::size_t dimension, std::uint64_t index) const {
    if (dimension == 0) {
      const std::uint64_t share = share_of(index), first = edge(share);
      const std::uint64_t number = (index - first) / by_block_rows_, begin = first + number * block_[0];
      return {share * blocks_per_share_ + number, begin, std::min(edge(share + 1), begin + block_[0])};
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
    const std::uint64_t share = block / blocks_per_share_, end = edge(share + 1);
    box.begin[0] = std::min(end, edge(share) + block % blocks_per_share_ * block_[0]);
    box.end[0] = std::min(end, box.begin[0] + block_[0]);
    return box;
  }

 private:
  void count_blocks(std::uint64_t shares, std::uint64_t largest_share) {
    blocks_per_share_ = divide_up(largest_share, block_[0]);
    across_[0] = blocks_per_share_ * shares;
    for (std::size_t d = 1; d < 4; ++d) across_[d] = divide_up(shape_[d], block_[d]);
    blocks_ = across_[0] * across_[1] * across_[2] * across_[3];
  }
  std::uint64_t edge(std::uint64_t share) const { return edges_.empty() ? even_.begin(share) : edges_[share]; }
  std::uint64_t share_of(std::uint64_t index) const {
    return edges_.empty() ? even_.part_of(index) : std::ranges::upper_bound(edges_, index) - edges_.begin() - 1;
  }

  Extents shape_{}, block_{}, across_{};
  EvenSplit even_{0, 1};
  std::vector<std::uint64_t> edges_;  // if the shares are not even
  Divisor by_block_rows_;
  std::uint64_t blocks_per_share_ = 0, blocks_ = 0;  // the first along dimension 0
};

}  // namespace plenum::inline base
