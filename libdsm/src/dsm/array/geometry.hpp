#pragma once

#include "base/block_grid.hpp"
#include "dsm/array/boxes.hpp"
#include "dsm/array/descriptor.hpp"
#include "dsm/array/ops.hpp"

#include <plenum/detail/core.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace plenum::dsm {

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

/// The block shape of a layout, with its zeros replaced so that a block has about 4 KiB.
Coordinates block_shape(const detail::ArraySpec&);
inline bool is_cut_by_shares(const detail::ArraySpec& spec) { return spec.block[0] == 0 && spec.home == Home::blocked; }

/// How an array's storage is cut into blocks, and where their homes are. Unless the layout fixes the blocks' extent in
/// dimension 0, the cutting starts afresh at each rank's share, so that a rank's own rows are all at home. The storage
/// of an array that is stored by shares has one dimension here.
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
  /// Of an op that is not scattered.
  Hull checked_hull(const WriteOp& op) const {
    require(op.stride <= elements_, "a message names elements that its array lacks");
    const Run run{op.offset, (op.rows - 1) * op.stride + op.count};
    check(run);
    return {run.offset, run.offset + run.count};
  }
  /// Returns the size of its values.
  std::uint64_t checked_bytes(const Slab&) const;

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

  /// The home of an element.
  int home_at(std::uint64_t offset) const {
    return homes_are_runs_ ? territory_by(&Territory::end_offset, offset).domain : home_of(piece_at(offset).block);
  }
  /// The elements of a domain's home, if they are one run.
  std::optional<Run> run_of(int domain) const;
  /// The parent of a domain in the tree along which a home's copies spread (server/relays.hpp).
  int source_for(int domain, int home, std::size_t fan_out) const;

  /// Calls visit(part, home) for boxes that make up one, and whose blocks were each given to one rank.
  template <class F>
  void for_each_part(Bounds box, const F& visit) const {
    while (volume(box) > 0) {
      const Split split = first_split(box);
      if (split.home != Split::several) return visit(box, split.home);
      Bounds front = box;
      front.end[split.dimension] = box.begin[split.dimension] = split.index;
      for_each_part(front, visit);
    }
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

  /// Calls visit(span) for the blocks that a slab of one share touches, if the array is stored by shares.
  template <class F>
  void for_each_span(const Slab& slab, F visit) const {
    BlockSpan span{piece_at(slab.offset).block, 0};
    const auto add = [&](std::uint64_t offset, std::uint64_t count) {
      if (const std::uint64_t first = piece_at(offset).block; first > span.end())
        visit(std::exchange(span, {first, 0}));
      span.count = piece_at(offset + count - 1).block + 1 - span.first;
    };
    for_each_plane(slab.extents, slab.strides, slab.strides, [&](std::uint64_t at, std::uint64_t, const Plane& plane) {
      if (plane.to_stride <= grid_.block_shape()[0])
        return add(slab.offset + at, (plane.rows - 1) * plane.to_stride + plane.length);
      for (std::uint64_t row = 0; row < plane.rows; ++row) add(slab.offset + at + row * plane.to_stride, plane.length);
    });
    visit(span);
  }

 private:
  /// Consecutive blocks, up to `end`, with one home.
  struct Territory {
    std::uint64_t end;
    int domain;
    std::uint64_t end_offset = 0;  // if homes are runs
  };
  /// The home of a box, or else where to cut it.
  struct Split {
    static constexpr int several = -1;
    int home;
    std::size_t dimension = 0;
    std::uint64_t index = 0;
  };

  const Territory& territory_of(std::uint64_t block) const { return territory_by(&Territory::end, block); }
  const Territory& territory_by(std::uint64_t Territory::*end, std::uint64_t number) const {
    // A binary search with no branch on the number, which scattered accesses would mispredict.
    const Territory* first = territories_.data();
    for (std::size_t count = territories_.size(); count > 1; count -= count / 2) {
      first += count / 2 * static_cast<std::size_t>(first[count / 2 - 1].*end <= number);
    }
    return *first;
  }
  Split first_split(const Bounds& box) const;
  Piece piece_in_rows_at(std::uint64_t offset) const;
  Bounds blocks_of(const Bounds& box) const;

  BlockGrid grid_;
  std::size_t element_bytes_;
  std::uint64_t elements_;
  std::size_t last_cut_ = 0;  // blocks span the array in all later dimensions
  std::uint64_t tail_ = 1;    // the elements in those dimensions
  std::vector<int> domains_;
  bool cyclic_, tiled_;
  bool homes_are_runs_ = false;  // each territory is a run of the storage
  EvenSplit owners_;             // of the blocks, among the ranks
  std::vector<Territory> territories_;
};

}  // namespace plenum::dsm
