#include "trace/diagnose/geometry.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace plenum::trace {

bool Footprint::interleaves(const Footprint& other) const {
  if (empty() || other.empty() || last < other.first || other.last < first) return false;
  for (std::size_t d = 0; d < box.dimensions; ++d) {
    if (box.end[d] <= other.box.begin[d] || other.box.end[d] <= box.begin[d]) return false;
  }
  return true;
}

void Footprint::include(const Footprint& other) {
  if (other.empty()) return;
  if (empty()) {
    *this = other;
    return;
  }
  for (std::size_t d = 0; d < box.dimensions; ++d) {
    box.begin[d] = std::min(box.begin[d], other.box.begin[d]);
    box.end[d] = std::max(box.end[d], other.box.end[d]);
  }
  first = std::min(first, other.first);
  last = std::max(last, other.last);
  residues |= other.residues;
}

Geometry::Geometry(const RunFacts& facts, const ObjectInfo& array) : array_(array) {
  constexpr std::uint64_t longest_extent = std::uint64_t{1} << 56U;
  const std::vector<std::int32_t>& members = facts.members(array);
  BlockGrid::Extents shape{1, 1, 1, 1}, block{1, 1, 1, 1};
  if (array.element_bytes == 0 || array.shape.empty() || array.shape.size() > shape.size() ||
      array.block.size() != array.shape.size() || members.empty() || std::ranges::max(array.shape) > longest_extent ||
      std::ranges::min(array.block) == 0) {
    return;
  }
  std::ranges::copy(array.shape, shape.begin());
  std::ranges::transform(array.block, block.begin(),
                         [&](std::uint64_t extent) { return std::min(extent, longest_extent); });
  grid_ = BlockGrid(shape, block, array.home == HomePolicy::shares ? members.size() : 1);
  std::set<std::int32_t> seen;
  for (const std::int32_t member : members) {
    const std::int32_t party = facts.party(facts.slots().of(member));
    if (array.home != HomePolicy::cyclic || seen.insert(party).second) homes_.push_back(party);
  }
  // Ranks that deal out elements among themselves then differ in every residue.
  if (members.size() <= modulus_) modulus_ -= modulus_ % members.size();
}

Footprint Geometry::footprint(const Touch& touch) const {
  if (touch.span == 0 || touch.count == 0) return {};
  const std::uint64_t step = std::abs(std::int64_t{touch.stride});
  const std::uint64_t run = step * (touch.count - 1);
  const std::uint64_t offset = touch.stride < 0 ? touch.offset - std::min(run, touch.offset) : touch.offset;
  Footprint print{box_of(array_, offset, run + touch.span), offset / array_.element_bytes,
                  (offset + run + touch.span - 1) / array_.element_bytes, 0};

  // Unless it is one box, or moves along one dimension, it may take any value in the dimensions after the first that
  // varies.
  if (run > 0 || touch.kind == Kind::gather || touch.kind == Kind::scatter) {
    const IndexBox one = box_of(array_, offset, touch.span);
    std::uint64_t pitch = array_.element_bytes;
    for (const std::uint64_t extent : array_.shape) pitch *= extent;
    bool loose = false;
    for (std::size_t d = 0; d < print.box.dimensions; ++d) {
      pitch /= array_.shape[d];
      if (loose) {
        print.box.begin[d] = 0;
        print.box.end[d] = array_.shape[d];
      }
      const bool varies =
          run > 0 ? print.box.end[d] != one.end[d] || one.end[d] - one.begin[d] > 1 : one.end[d] - one.begin[d] > 1;
      loose = loose || (varies && (run == 0 || pitch == 0 || step % pitch != 0 || d > 0));
    }
  }

  const std::uint64_t elements = std::min((touch.span - 1) / array_.element_bytes + 1, modulus_);
  const std::uint64_t all = ~std::uint64_t{0} >> (64 - modulus_);
  const std::uint64_t ones = ~std::uint64_t{0} >> (64 - elements);
  for (std::uint64_t i = 0; i < std::min<std::uint64_t>(touch.count, modulus_) && print.residues != all; ++i) {
    const std::uint64_t shift = (offset + i * step) / array_.element_bytes % modulus_;
    print.residues |= ((ones << shift) | (shift == 0 ? 0 : ones >> (modulus_ - shift))) & all;
  }
  return print;
}

void Geometry::blocks_under(const Footprint& footprint, std::vector<Sampled>& out) const {
  constexpr std::uint64_t edge = 2;
  constexpr std::uint64_t inner_samples = 8;
  out.assign(1, {0, 1});
  for (std::size_t d = 0; d < footprint.box.dimensions; ++d) {
    const std::uint64_t low = grid_.cut_at(d, footprint.box.begin[d]).block;
    const std::uint64_t high = grid_.cut_at(d, footprint.box.end[d] - 1).block + 1;
    // Multiples of a power of two, so that different accesses sample the same blocks.
    const std::uint64_t step = std::bit_ceil((high - low) / inner_samples);
    const std::size_t outer = out.size();
    for (std::uint64_t index = low; index < high;) {
      const bool inside = index >= low + edge && index + edge < high;
      if (!inside || index % step == 0) {
        for (std::size_t i = 0; i < outer; ++i) {
          out.push_back(
              {out[i].block * grid_.across()[d] + index, out[i].weight * static_cast<double>(inside ? step : 1)});
        }
      }
      index = inside ? std::min((index / step + 1) * step, high - edge) : index + 1;
    }
    out.erase(out.begin(), out.begin() + static_cast<std::ptrdiff_t>(outer));
  }
}

IndexBox Geometry::box_of_block(std::uint64_t block) const {
  const auto [begin, end] = grid_.box_of(block % blocks());
  return {array_.shape.size(), begin, end};
}

double Geometry::bytes_within(const IndexBox& box, std::uint64_t block) const {
  const IndexBox whole = box_of_block(block);
  auto bytes = static_cast<double>(box.dimensions == 0 ? 0 : array_.element_bytes);
  for (std::size_t d = 0; d < box.dimensions; ++d) {
    const std::uint64_t begin = std::max(box.begin[d], whole.begin[d]);
    bytes *= static_cast<double>(std::max(begin, std::min(box.end[d], whole.end[d])) - begin);
  }
  return bytes;
}

std::int32_t Geometry::home(std::uint64_t block) const {
  if (array_.home == HomePolicy::first) return homes_.front();
  if (array_.home == HomePolicy::cyclic) return homes_[block % homes_.size()];
  return homes_[EvenSplit(blocks(), homes_.size()).part_of(block % blocks())];
}

}  // namespace plenum::trace
