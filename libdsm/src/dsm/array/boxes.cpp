#include "dsm/array/boxes.hpp"

#include <vector>

namespace plenum::dsm {

bool overlaps_itself(const Coordinates& extents, const Coordinates& strides) {
  const Slab slab{0, extents, strides};
  if (slab.count() <= 1) return false;
  std::array<std::size_t, 4> order{0, 1, 2, 3};
  std::ranges::sort(order, {}, [&](std::size_t d) { return strides[d]; });
  std::uint64_t reach = 0;
  bool nests = true;
  for (const std::size_t d : order) {
    nests = nests && (extents[d] == 1 || strides[d] > reach);
    reach += (extents[d] - 1) * strides[d];
  }
  if (nests) return false;
  if (slab.count() > reach + 1) return true;
  // Dimensions that interleave may still miss each other.
  std::vector<std::uint64_t> offsets;
  offsets.reserve(slab.count());
  for_each_row(extents, strides, {},
               [&](std::uint64_t offset, std::uint64_t, std::uint64_t) { offsets.push_back(offset); });
  std::ranges::sort(offsets);
  return std::ranges::adjacent_find(offsets) != offsets.end();
}

}  // namespace plenum::dsm
