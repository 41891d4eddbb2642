#pragma once

#include "dsm/array/geometry.hpp"
#include "dsm/protocol/cells.hpp"

namespace plenum::dsm {

/// An array's memory in each member domain: the block words, a count of changes to copies, and then the whole array, of
/// which only the domain's homes and copies take up pages.
struct ArrayStorage {
  ArrayStorage(const Descriptor& array, const Geometry& geometry, std::size_t page) {
    const std::uint64_t data_bytes = geometry.elements() * geometry.element_bytes();
    // Arrays that all began on a page boundary would make a stencil's loads look like its stores to the processor.
    // Between domains that makes a block straddle two pages, which only grids are worth.
    if (data_bytes > page && (array.in_one_domain() || array.spec.dimensions > 1))
      skew = array.id * 17 % 64 * 64 % page;
    data_offset = skew + (array.in_one_domain() ? 0 : round_up((geometry.blocks() + 1) * sizeof(BlockWord), page));
    bytes = array.in_one_domain() ? data_offset + data_bytes : round_up(data_offset + data_bytes, page);
    bytes = std::max<std::uint64_t>(bytes, 1);
  }

  std::uint64_t skew = 0;  ///< of the first element from the start of its page
  std::uint64_t data_offset = 0, bytes = 0;
};

}  // namespace plenum::dsm
