#include "dsm/array/geometry.hpp"

#include "dsm/array/shares.hpp"

namespace plenum::dsm {
namespace {

constexpr std::size_t default_block_bytes = 4096;

BlockGrid grid_of(const Descriptor& array) {
  const detail::ArraySpec& spec = array.spec;
  Coordinates shape = spec.shape, block = block_shape(spec);
  std::vector<std::uint64_t> edges;
  if (is_stored_by_shares(spec)) {
    edges = Shares(array).starts();
    shape = {edges.back(), 1, 1, 1};
    block = {volume({.end = block}), 1, 1, 1};
  } else if (spec.home == Home::tiled) {
    edges = spec.cuts[0];
    edges.insert(edges.begin(), 0);
    edges.push_back(shape[0]);
  }
  if (array.in_one_domain()) {  // nothing is ever copied, so one block will do
    for (std::size_t d = 0; d < 4; ++d) block[d] = std::max<std::size_t>(1, shape[d]);
    return {shape, block, 1};
  }
  if (!edges.empty()) return {shape, block, std::move(edges)};
  return BlockGrid(shape, block, is_cut_by_shares(spec) ? array.group_size() : 1);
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
      cyclic_(array.spec.home == Home::cyclic),
      tiled_(array.spec.home == Home::tiled),
      owners_(blocks(), array.spec.home == Home::first ? 1 : array.group_size()) {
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
    for (const Stretch& stretch : array.stretches) territories_.push_back({owners_.begin(stretch.end), stretch.domain});
  }
  homes_are_runs_ = !cyclic_ && blocks() > 0;
  for (Territory& territory : territories_) {
    const Coordinates corner = territory.end == blocks() ? Coordinates{shape()[0]} : box_of(territory.end).begin;
    territory.end_offset = offset_in(shape(), corner);
    homes_are_runs_ = homes_are_runs_ && corner == Coordinates{corner[0]};
  }
}

std::uint64_t Geometry::home_bytes(int domain) const {
  if (blocks() == 0) return 0;
  const std::uint64_t total = elements_ * element_bytes_;
  if (cyclic_) return total / domains_.size();
  std::uint64_t count = 0, begin = 0;
  for (const Territory& territory : territories_) {
    const std::uint64_t end = homes_are_runs_ ? territory.end_offset : territory.end;
    if (territory.domain == domain) count += end - begin;
    begin = end;
  }
  return homes_are_runs_ ? count * element_bytes_
                         : static_cast<std::uint64_t>(static_cast<long double>(total) * count / blocks());
}

std::optional<Run> Geometry::run_of(int domain) const {
  const auto found = std::ranges::find(territories_, domain, &Territory::domain);
  if (!homes_are_runs_ || territories_.size() != domains_.size() || found == territories_.end()) return std::nullopt;
  const std::uint64_t begin = found == territories_.begin() ? 0 : std::prev(found)->end_offset;
  return Run{begin, found->end_offset - begin};
}

std::uint64_t Geometry::checked_bytes(const Slab& slab) const {
  __uint128_t count = 1, last = slab.offset;
  for (std::size_t d = 0; d < 4; ++d) {
    count *= slab.extents[d];
    require(count > 0 && count <= elements_, "a message names elements that its array lacks");
    last += static_cast<__uint128_t>(slab.extents[d] - 1) * slab.strides[d];
  }
  require(last < elements_, "a message names elements that its array lacks");
  return static_cast<std::uint64_t>(count) * element_bytes_;
}

int Geometry::source_for(int domain, int home, std::size_t fan_out) const {
  const std::size_t count = domains_.size();
  if (count <= fan_out + 1) return home;
  const auto position = [&](int wanted) { return std::ranges::find(domains_, wanted) - domains_.begin(); };
  // The tree lists the domains by their distance from the home: 0, +1, -1, +2, -2, ...
  const std::size_t root = position(home), ahead = (position(domain) + count - root) % count;
  const std::size_t own = ahead <= count / 2 ? 2 * ahead - 1 : 2 * (count - ahead);
  const std::size_t parent = (own - 1) / fan_out;
  return domains_[(root + (parent % 2 == 1 ? (parent + 1) / 2 : count - parent / 2)) % count];
}

Geometry::Split Geometry::first_split(const Bounds& box) const {
  const Bounds blocks = blocks_of(box);
  const std::uint64_t first = offset_in(grid_.across(), blocks.begin);
  const std::uint64_t end = cyclic_ ? first + 1 : owners_.begin(owners_.part_of(first) + 1);
  if (offset_in(grid_.across(), last_index(blocks)) < end) return {home_of(first)};
  std::size_t d = 0;
  while (blocks.end[d] - blocks.begin[d] == 1) ++d;
  Coordinates next = blocks.begin;
  next[d] = std::max(next[d] + 1, index_in(grid_.across(), end)[d]);
  return {Split::several, d, box_of(offset_in(grid_.across(), next)).begin[d]};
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
  if (tiled_) return block;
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
