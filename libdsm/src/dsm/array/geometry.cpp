#include "dsm/array/geometry.hpp"

namespace plenum::dsm {
namespace {

constexpr std::size_t default_block_bytes = 4096;

std::uint64_t share_count(const Descriptor& array) { return is_cut_by_shares(array.spec) ? array.group_size() : 1; }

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
    : shape_(array.spec.shape),
      block_(block_shape(array.spec)),
      element_bytes_(array.spec.type.size),
      elements_(volume({.end = shape_})),
      shares_(shape_[0], share_count(array)),
      domains_(domains_of(array.stretches)),
      cyclic_(array.spec.home == Home::cyclic) {
  if (array.in_one_domain()) {  // nothing is ever copied, so one block will do
    for (std::size_t d = 0; d < 4; ++d) block_[d] = std::max<std::size_t>(1, shape_[d]);
    shares_ = EvenSplit(shape_[0], 1);
  }
  by_block_rows_ = Divisor(block_[0]);
  blocks_per_share_ = divide_up(shares_.begin(1), block_[0]);
  grid_[0] = blocks_per_share_ * (array.in_one_domain() ? 1 : share_count(array));
  for (std::size_t d = 1; d < 4; ++d) {
    grid_[d] = divide_up(shape_[d], block_[d]);
    tail_ *= shape_[d];
    if (grid_[d] > 1) {
      last_cut_ = d;
      tail_ = 1;
    }
  }
  blocks_ = volume({.end = grid_});

  if (array.spec.home == Home::first) {
    territories_.push_back({blocks_, array.link()});
  } else {
    const EvenSplit homes(blocks_, array.group_size());
    for (const Stretch& stretch : array.stretches) territories_.push_back({homes.begin(stretch.end), stretch.domain});
  }
}

std::uint64_t Geometry::home_bytes(int domain) const {
  if (blocks_ == 0) return 0;
  const std::uint64_t total = elements_ * element_bytes_;
  if (cyclic_) return total / domains_.size();
  std::uint64_t count = 0, begin = 0;
  for (const Territory& territory : territories_) {
    if (territory.domain == domain) count += territory.end - begin;
    begin = territory.end;
  }
  return static_cast<std::uint64_t>(static_cast<long double>(total) * count / blocks_);
}

Geometry::Cut Geometry::cut_at(std::size_t dimension, std::uint64_t index) const {
  if (dimension == 0) return cut_first_at(index);
  const std::uint64_t number = index / block_[dimension], begin = number * block_[dimension];
  return {number, begin, std::min(shape_[dimension], begin + block_[dimension])};
}

Geometry::Piece Geometry::piece_in_rows_at(std::uint64_t offset) const {
  if (blocks_ == 1) return {0, 0, elements_};
  std::uint64_t rest = tail_ == 1 ? offset : offset / tail_;
  const std::uint64_t index = last_cut_ == 0 ? rest : rest % shape_[last_cut_];
  const Cut cut = cut_at(last_cut_, index);
  Piece piece{cut.block, (rest - index + cut.begin) * tail_, (rest - index + cut.end) * tail_};
  std::uint64_t weight = 1;
  for (std::size_t d = last_cut_; d-- > 0;) {
    rest /= shape_[d + 1];
    weight *= grid_[d + 1];
    piece.block += weight * cut_at(d, d == 0 ? rest : rest % shape_[d]).block;
  }
  return piece;
}

Bounds Geometry::box_of(std::uint64_t block) const {
  Bounds box{.end = shape_};
  for (std::size_t d = last_cut_; d > 0; --d) {
    box.begin[d] = block % grid_[d] * block_[d];
    box.end[d] = std::min(shape_[d], box.begin[d] + block_[d]);
    block /= grid_[d];
  }
  const std::uint64_t share = block / blocks_per_share_, end = shares_.begin(share + 1);
  box.begin[0] = std::min(end, shares_.begin(share) + block % blocks_per_share_ * block_[0]);
  box.end[0] = std::min(end, box.begin[0] + block_[0]);
  return box;
}

std::uint64_t Geometry::grid_number(std::uint64_t block) const {
  const std::uint64_t row = blocks_ / grid_[0];
  return box_of(block).begin[0] / block_[0] * row + block % row;
}

Bounds Geometry::blocks_of(const Bounds& box) const {
  Bounds blocks;
  for (std::size_t d = 0; d <= last_cut_; ++d) {
    blocks.begin[d] = cut_at(d, box.begin[d]).block;
    blocks.end[d] = cut_at(d, box.end[d] - 1).block + 1;
  }
  return blocks;
}

}  // namespace plenum::dsm
