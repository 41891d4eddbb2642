#include "dsm/memory/heap.hpp"

#include "base/even_split.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm {

Heap::Piece::Piece(Heap& heap, std::uint64_t size)
    : claim_(&heap, {heap.allocate(size), size, heap.era_}), data_(heap.segment_.map(offset(), size)) {}

Heap::Heap(Segment& segment, std::uint64_t begin) : segment_(segment) {
  if (begin < segment.capacity()) free_.emplace(segment.capacity(), begin);
}

/// Arrays that lie nearly a power of two apart collide in the processor's cache, which costs a stencil a tenth of its
/// speed. So a gap, which takes no memory, follows each large piece.
std::uint64_t Heap::span_of(std::uint64_t size) const {
  constexpr std::uint64_t large = std::uint64_t{1} << 20;
  constexpr std::uint64_t gap_pages = 0x55;
  return round_up(size, segment_.page_bytes()) + (size >= large ? gap_pages * segment_.page_bytes() : 0);
}

std::uint64_t Heap::take_pages(std::uint64_t size) {
  const std::uint64_t span = span_of(size);
  for (auto range = free_.begin(); range != free_.end(); ++range) {
    const auto [end, begin] = *range;
    std::uint64_t offset = begin;
    if (size <= Segment::shared_window_limit && offset % Segment::window_bytes + size > Segment::window_bytes) {
      offset = round_up(offset, Segment::window_bytes);
    }
    if (offset + span > end) continue;
    segment_.extend(offset + span);
    range->second = offset + span;
    if (range->second == end) free_.erase(range);
    if (offset > begin) add_free(begin, offset);
    return offset;
  }
  throw ResourceError(
      fmt::format("a domain's memory has no room for {} KiB more: it is one file that spans all of its arrays, and the "
                  "limit on a file's size is {} KiB; raise ulimit -f",
                  span >> 10, segment_.capacity() >> 10));
}

void Heap::add_free(std::uint64_t begin, std::uint64_t end) {
  if (segment_.capacity() == Segment::boundless) return;
  if (const auto before = free_.extract(begin)) begin = before.mapped();
  const auto after = free_.upper_bound(end);
  free_[after != free_.end() && after->second == end ? after->first : end] = begin;
}

std::uint64_t Heap::allocate(std::uint64_t size) {
  constexpr std::uint64_t cache_line = 64;
  const std::size_t page = segment_.page_bytes();
  if (size > page / 2) return take_pages(size);
  size = round_up(size, cache_line);
  if (slab_next_ + size > slab_end_) {
    slab_next_ = take_pages(page);
    slab_end_ = slab_next_ + page;
    slabs_[slab_next_] = {0, era_};
  }
  ++slabs_.at(slab_end_ - page).pieces;
  slab_next_ += size;
  return slab_next_ - size;
}

void Heap::release(std::uint64_t offset, std::uint64_t size, std::uint64_t era) {
  const std::size_t page = segment_.page_bytes();
  if (size <= page / 2) {
    offset -= offset % page;
    Slab& slab = slabs_.at(offset);
    if (--slab.pieces > 0) return;
    era = slab.era;
    slabs_.erase(offset);
    if (offset + page == slab_end_) slab_next_ = slab_end_;
  }
  if (segment_.discard(offset, round_up(size, page)) && era == era_) add_free(offset, offset + span_of(size));
}

}  // namespace plenum::dsm
