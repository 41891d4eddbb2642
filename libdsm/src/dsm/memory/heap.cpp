#include "dsm/memory/heap.hpp"

#include "dsm/base/even_split.hpp"

namespace plenum::dsm {

Heap::Piece::Piece(Heap& heap, std::uint64_t size)
    : claim_(&heap, {heap.allocate(size), size}), data_(heap.segment_.map(offset(), size)) {}

std::uint64_t Heap::take_pages(std::uint64_t size) {
  size = round_up(size, segment_.page_bytes());
  std::uint64_t offset = end_;
  if (size <= Segment::shared_window_limit && offset % Segment::window_bytes + size > Segment::window_bytes) {
    offset = round_up(offset, Segment::window_bytes);
  }
  segment_.extend(offset + size);
  // Arrays that lie nearly a power of two apart collide in the processor's cache, which costs a stencil a tenth of its
  // speed. The gap takes no memory.
  constexpr std::uint64_t large = std::uint64_t{1} << 20;
  constexpr std::uint64_t gap_pages = 0x55;
  end_ = offset + size + (size >= large ? gap_pages * segment_.page_bytes() : 0);
  return offset;
}

std::uint64_t Heap::allocate(std::uint64_t size) {
  constexpr std::uint64_t cache_line = 64;
  const std::size_t page = segment_.page_bytes();
  if (size > page / 2) return take_pages(size);
  size = round_up(size, cache_line);
  if (slab_next_ + size > slab_end_) {
    slab_next_ = take_pages(page);
    slab_end_ = slab_next_ + page;
  }
  ++pieces_in_slab_[slab_end_ - page];
  slab_next_ += size;
  return slab_next_ - size;
}

void Heap::release(std::uint64_t offset, std::uint64_t size) {
  const std::size_t page = segment_.page_bytes();
  if (size <= page / 2) {
    offset -= offset % page;
    if (--pieces_in_slab_[offset] > 0) return;
    pieces_in_slab_.erase(offset);
  }
  segment_.discard(offset, round_up(size, page));
}

}  // namespace plenum::dsm
