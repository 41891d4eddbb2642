#include "dsm/array/geometry.hpp"

namespace plenum::dsm {
namespace {

constexpr std::size_t default_block_bytes = 4096;

BlockGrid grid_of(const Descriptor& array) {
  const detail::ArraySpec& spec = array.spec;
  if (!array.in_one_domain())
    return BlockGrid(spec.shape, block_shape(spec), is_cut_by_shares(spec) ? array.group_size() : 1);
  Coordinates whole = spec.shape;  // nothing is ever copied, so one block will do
  for (std::size_t& extent : whole) extent = std::max<std::size_t>(1, extent);
  return {spec.shape, whole, 1};
}

}  // namespace

Coordinates block_shape(const detail::ArraySpec& spec) {
  Coordinates block = spec.block;
  std::size_t room = default_block_bytes / spec.type.size;
  const auto settle = [&](std::size_t d, std::size_t wish) {
    block[d] = std::max<std::size_t>(1, std::min(wish, spec.shape[d]));
    room /= block[d];
  };
  for (std::size_t d = 0; d < 4; ++d) {
    if (spec.block[d] != 0) settle(d, spec.block[d]);
  }
  for (std::size_t d = 4; d-- > 0;) {
    if (spec.block[d] == 0) settle(d, room);
  }
  return block;
}

Geometry::Geometry(const Descriptor& array)
    : grid_(grid_of(array)),
      element_bytes_(array.spec.type.size),
      elements_(volume({.end = shape()})),
      domains_(domains_of(array.stretches)),
      cyclic_(array.spec.home == Home::cyclic) {
  for (std::size_t d = 1; d < 4; ++d) {
    tail_ *= shape()[d];
    if (grid_.across()[d] > 1) {
      last_cut_ = d;
      tail_ = 1;
    }
  }

  if (array.spec.home == Home::first) {
    territories_.push_back({blocks(), array.link()});
  } else {
    const EvenSplit homes(blocks(), array.group_size());
    for (const Stretch& stretch : array.stretches) territories_.push_back({homes.begin(stretch.end), stretch.domain});
  }
}

std::uint64_t Geometry::home_bytes(int domain) const {
  if (blocks() == 0) return 0;
  const std::uint64_t total = elements_ * element_bytes_;
  if (cyclic_) return total / domains_.size();
  std::uint64_t count = 0, begin = 0;
  for (const Territory& territory : territories_) {
    if (territory.domain == domain) count += territory.end - begin;
    begin = territory.end;
  }
  return static_cast<std::uint64_t>(static_cast<long double>(total) * count / blocks());
}

Geometry::Piece Geometry::piece_in_rows_at(std::uint64_t offset) const {
  if (blocks() == 1) return {0, 0, elements_};
  std::uint64_t rest = tail_ == 1 ? offset : offset / tail_;
  const std::uint64_t index = last_cut_ == 0 ? rest : rest % shape()[last_cut_];
  const BlockGrid::Cut cut = grid_.cut_at(last_cut_, index);
  Piece piece{cut.block, (rest - index + cut.begin) * tail_, (rest - index + cut.end) * tail_};
  std::uint64_t weight = 1;
  for (std::size_t d = last_cut_; d-- > 0;) {
    rest /= shape()[d + 1];
    weight *= grid_.across()[d + 1];
    piece.block += weight * grid_.cut_at(d, d == 0 ? rest : rest % shape()[d]).block;
  }
  return piece;
}

Bounds Geometry::box_of(std::uint64_t block) const {
  const auto [begin, end] = grid_.box_of(block);
  return {begin, end};
}

std::uint64_t Geometry::grid_number(std::uint64_t block) const {
  const std::uint64_t row = blocks() / grid_.across()[0];
  return box_of(block).begin[0] / grid_.block_shape()[0] * row + block % row;
}

Bounds Geometry::blocks_of(const Bounds& box) const {
  Bounds blocks;
  for (std::size_t d = 0; d <= last_cut_; ++d) {
    blocks.begin[d] = grid_.cut_at(d, box.begin[d]).block;
    blocks.end[d] = grid_.cut_at(d, box.end[d] - 1).block + 1;
  }
  return blocks;
}

}  // namespace plenum::dsm
