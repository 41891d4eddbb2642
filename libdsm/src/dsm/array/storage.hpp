#pragma once

#include "dsm/array/geometry.hpp"
#include "dsm/protocol/cells.hpp"

namespace plenum::dsm {

/// An array's memory in each member domain: the block words, and then the whole array, of which only the domain's
/// homes and copies take up pages.
struct ArrayStorage {
  ArrayStorage(const Descriptor& array, const Geometry& geometry, std::size_t page) {
    const std::uint64_t data_bytes = geometry.elements() * geometry.element_bytes();
    if (!array.in_one_domain()) {
      data_offset = round_up(geometry.blocks() * sizeof(BlockWord), page);
      bytes = data_offset + round_up(data_bytes, page);
    } else {
      // Arrays that all began on a page boundary would make a stencil's loads look like its stores to the processor.
      if (data_bytes >= 16 * page) data_offset = array.id * 17 % 64 * 64;
      bytes = data_offset + data_bytes;
    }
    bytes = std::max<std::uint64_t>(bytes, 1);
  }

  std::uint64_t data_offset = 0, bytes = 0;
};

}  // namespace plenum::dsm
