#pragma once

#include "dsm/array/elements.hpp"
#include "dsm/array/geometry.hpp"
#include "dsm/protocol/cells.hpp"

#include <bit>

namespace plenum::dsm {

/// An array's memory in each member domain: the block words and the ArrayWords if it spans domains, the zones' locks,
/// and then all the elements, of which only the domain's homes and copies take up pages.
class ArrayStorage {
 public:
  ArrayStorage(const Descriptor& array, const Geometry& geometry, std::size_t page, const Board& board) {
    const std::uint64_t data_bytes = geometry.elements() * geometry.element_bytes();
    // A small array is more likely counters than a matrix, and those are best served by atomic instructions.
    constexpr std::uint64_t least_zone_bytes = 4096, least_zones = 4;
    if (array.spec.type.scalar < detail::Scalar::plain && data_bytes >= least_zones * least_zone_bytes) {
      zones_ = std::min<std::uint64_t>(board.zones, std::bit_floor(data_bytes / least_zone_bytes));
      const std::uint64_t width = geometry.elements() / array.stretches.size() / std::max<std::size_t>(zones_, 1);
      zone_shift_ = std::bit_width(std::max<std::uint64_t>(width, 256) - 1);
    }
    if (!array.in_one_domain())
      locks_offset_ = round_up(geometry.blocks() * sizeof(BlockWord) + sizeof(ArrayWords), 64);
    // Arrays that all began on a page boundary would make a stencil's loads look like its stores to the processor.
    // Between domains that makes a block straddle two pages, which only grids are worth.
    if (data_bytes > page && (array.in_one_domain() || array.spec.dimensions > 1))
      skew = array.id * 17 % 64 * 64 % page;
    const std::uint64_t head_bytes = locks_offset_ + zones_ * sizeof(Zones::Lock);
    data_offset = skew + (array.in_one_domain() ? head_bytes : round_up(head_bytes, page));
    bytes = array.in_one_domain() ? data_offset + data_bytes : round_up(data_offset + data_bytes, page);
    bytes = std::max<std::uint64_t>(bytes, 1);
  }

  /// The type must outlast the result.
  Elements elements(const detail::Type& type, std::byte* memory) const {
    return {type, memory + data_offset, {reinterpret_cast<Zones::Lock*>(memory + locks_offset_), zones_, zone_shift_}};
  }
  static ArrayWords& array_words(std::byte* memory, const Geometry& geometry) {
    return *reinterpret_cast<ArrayWords*>(memory + geometry.blocks() * sizeof(BlockWord));
  }

  std::uint64_t skew = 0;  ///< of the first element from the start of its page, if the array spans domains
  std::uint64_t data_offset = 0, bytes = 0;

 private:
  std::uint64_t locks_offset_ = 0;
  std::size_t zones_ = 0;
  unsigned zone_shift_ = 0;
};

}  // namespace plenum::dsm
