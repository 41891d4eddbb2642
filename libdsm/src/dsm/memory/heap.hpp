#pragma once

#include "dsm/memory/segment.hpp"

#include <map>
#include <unordered_map>

namespace plenum::dsm {

/// Carves a segment into zero-filled pieces, whose pages go back to the system when they are freed.
/// Offsets are used again only if the segment has a bound. Otherwise they cost nothing, and a network card that knows a
/// piece by its address never meets other pages there.
class Heap {
 public:
  /// Frees itself.
  class Piece {
   public:
    Piece() = default;
    Piece(Heap& heap, std::uint64_t size);

    std::uint64_t offset() const { return claim_.get_deleter().offset; }
    std::byte* data() const { return data_.get(); }

   private:
    struct Release {
      std::uint64_t offset, size, era;
      void operator()(Heap* heap) const { heap->release(offset, size, era); }
    };

    std::unique_ptr<Heap, Release> claim_{nullptr, {}};
    std::shared_ptr<std::byte> data_;
  };

  Heap(Segment&, std::uint64_t begin);
  Segment& segment() const { return segment_; }

  /// Keeps the offsets of the present pieces from being used again, since someone may touch them after they are freed.
  void retire_offsets() { ++era_; }

 private:
  struct Slab {
    int pieces = 0;
    std::uint64_t era = 0;
  };

  std::uint64_t span_of(std::uint64_t size) const;
  std::uint64_t take_pages(std::uint64_t size);
  void add_free(std::uint64_t begin, std::uint64_t end);
  std::uint64_t allocate(std::uint64_t size);
  void release(std::uint64_t offset, std::uint64_t size, std::uint64_t era);

  Segment& segment_;
  std::map<std::uint64_t, std::uint64_t> free_;  // the beginning of each range, by its end; no two touch
  std::uint64_t era_ = 0;
  std::uint64_t slab_next_ = 0, slab_end_ = 0;     // what is left of the page that small pieces come from
  std::unordered_map<std::uint64_t, Slab> slabs_;  // by the page's offset
};

}  // namespace plenum::dsm
