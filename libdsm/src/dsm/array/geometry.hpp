#pragma once

#include "base/block_grid.hpp"
#include "dsm/array/descriptor.hpp"
#include "dsm/array/ops.hpp"

#include <plenum/detail/core.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace plenum::dsm {

using detail::Bounds;
using detail::Coordinates;

/// Consecutive blocks.
struct BlockSpan {
  std::uint64_t first, count;
  std::uint64_t end() const { return first + count; }
};

inline void add_block(std::vector<BlockSpan>& spans, std::uint64_t block) {
  if (!spans.empty() && spans.back().end() == block) {
    ++spans.back().count;
  } else {
    spans.push_back({block, 1});
  }
}

template <class F>
void for_each_block(const std::vector<BlockSpan>& spans, F visit) {
  for (const BlockSpan& span : spans) {
    for (std::uint64_t block = span.first; block < span.end(); ++block) visit(block);
  }
}

inline std::uint64_t volume(const Bounds& box) {
  std::uint64_t count = 1;
  for (std::size_t d = 0; d < 4; ++d) count *= box.end[d] - box.begin[d];
  return count;
}

inline Bounds box_at(const Coordinates& index) {
  return {index, {index[0] + 1, index[1] + 1, index[2] + 1, index[3] + 1}};
}

inline Bounds intersection(Bounds a, const Bounds& b) {
  for (std::size_t d = 0; d < 4; ++d) {
    a.begin[d] = std::max(a.begin[d], b.begin[d]);
    a.end[d] = std::max(a.begin[d], std::min(a.end[d], b.end[d]));
  }
  return a;
}

inline std::uint64_t offset_in(const Coordinates& shape, const Coordinates& index) {
  return ((index[0] * shape[1] + index[1]) * shape[2] + index[2]) * shape[3] + index[3];
}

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

/// The block shape of a layout, with its zeros replaced so that a block has about 4 KiB.
Coordinates block_shape(const detail::ArraySpec&);
inline bool is_cut_by_shares(const detail::ArraySpec& spec) { return spec.block[0] == 0 && spec.home == Home::blocked; }

/// How an array is cut into blocks, and where their homes are. Unless the layout fixes the blocks' extent in
/// dimension 0, the cutting starts afresh at each rank's share, so that a rank's own rows are all at home.
class Geometry {
 public:
  /// The longest run around an element that lies in one block.
  using Piece = BlockGrid::Cut;

  explicit Geometry(const Descriptor&);

  const Coordinates& shape() const { return grid_.shape(); }
  std::size_t element_bytes() const { return element_bytes_; }
  std::uint64_t elements() const { return elements_; }
  std::uint64_t blocks() const { return grid_.blocks(); }
  std::uint64_t largest_block_bytes() const { return volume({.end = grid_.block_shape()}) * element_bytes_; }
  std::uint64_t bytes_of(std::uint64_t block) const { return volume(box_of(block)) * element_bytes_; }
  /// About how much of the array a domain is home to.
  std::uint64_t home_bytes(int domain) const;
  const std::vector<int>& domains() const { return domains_; }

  // For what a message names. These throw Corrupt unless the array has it.
  void check(Run run) const {
    require(run.offset < elements_ && run.count <= elements_ - run.offset,
            "a message names elements that its array lacks");
  }
  void check(const std::vector<BlockSpan>& spans) const {
    for (const BlockSpan& span : spans) {
      require(span.first < blocks() && span.count - 1 < blocks() - span.first,
              "a message names blocks that its array lacks");
    }
  }
  /// It must also lie in one block, which this returns.
  std::uint64_t checked_block(Run run) const {
    check(run);
    const Piece piece = piece_at(run.offset);
    require(run.count <= piece.end - run.offset, "a write goes beyond its block");
    return piece.block;
  }
  /// Returns the size of their values, for a reader that stops adding runs at `batch_bytes`.
  std::uint64_t checked_bytes(const std::vector<Run>& runs, std::uint64_t batch_bytes) const {
    std::uint64_t bytes = 0;
    for (const Run& run : runs) {
      check(run);
      require((bytes += run.count * element_bytes_) <= 2 * batch_bytes + element_bytes_,
              "a read asks for too much at once");
    }
    return bytes;
  }

  Piece piece_at(std::uint64_t offset) const {
    if (last_cut_ != 0 || tail_ != 1) return piece_in_rows_at(offset);
    return grid_.cut_at(0, offset);
  }
  Bounds box_of(std::uint64_t block) const;
  /// A block's number on the plain grid of the block shape, which is what traces record.
  std::uint64_t grid_number(std::uint64_t block) const;

  int home_of(std::uint64_t block) const {
    return cyclic_ ? domains_[block % domains_.size()] : territory_of(block).domain;
  }

  /// Calls visit(block, offset, count) for the parts of a run that lie in one block each.
  template <class F>
  void for_each_piece(std::uint64_t offset, std::uint64_t count, F visit) const {
    for (const std::uint64_t end = offset + count; offset < end;) {
      const Piece piece = piece_at(offset);
      const std::uint64_t length = std::min(piece.end, end) - offset;
      visit(piece.block, offset, length);
      offset += length;
    }
  }

  /// Calls visit(span, home) for the blocks that a box touches.
  template <class F>
  void for_each_span(const Bounds& box, F visit) const {
    if (volume(box) == 0) return;
    for_each_run(grid_.across(), blocks_of(box), [&](std::uint64_t first, std::uint64_t count) {
      for (const std::uint64_t end = first + count; first < end;) {
        const std::uint64_t stop = cyclic_ ? first + 1 : std::min(end, territory_of(first).end);
        visit(BlockSpan{first, stop - first}, home_of(first));
        first = stop;
      }
    });
  }

 private:
  /// Consecutive blocks, up to `end`, with one home.
  struct Territory {
    std::uint64_t end;
    int domain;
  };

  const Territory& territory_of(std::uint64_t block) const {
    // A binary search with no branch on the block, which scattered accesses would mispredict.
    const Territory* first = territories_.data();
    for (std::size_t count = territories_.size(); count > 1; count -= count / 2) {
      first += count / 2 * static_cast<std::size_t>(first[count / 2 - 1].end <= block);
    }
    return *first;
  }
  Piece piece_in_rows_at(std::uint64_t offset) const;
  Bounds blocks_of(const Bounds& box) const;

  BlockGrid grid_;
  std::size_t element_bytes_;
  std::uint64_t elements_;
  std::size_t last_cut_ = 0;  // blocks span the array in all later dimensions
  std::uint64_t tail_ = 1;    // the elements in those dimensions
  std::vector<int> domains_;
  bool cyclic_;
  std::vector<Territory> territories_;
};

}  // namespace plenum::dsm
