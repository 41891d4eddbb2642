#pragma once

#include "dsm/memory/segment.hpp"

#include <unordered_map>

namespace plenum::dsm {

/// Carves a segment into zero-filled pieces. Offsets are never used twice: only pages cost anything, and they go back
/// to the system.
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
      std::uint64_t offset, size;
      void operator()(Heap* heap) const { heap->release(offset, size); }
    };

    std::unique_ptr<Heap, Release> claim_{nullptr, {}};
    std::shared_ptr<std::byte> data_;
  };

  Heap(Segment& segment, std::uint64_t begin) : segment_(segment), end_(begin) {}
  Segment& segment() const { return segment_; }

 private:
  std::uint64_t take_pages(std::uint64_t size);
  std::uint64_t allocate(std::uint64_t size);
  void release(std::uint64_t offset, std::uint64_t size);

  Segment& segment_;
  std::uint64_t end_;
  std::uint64_t slab_next_ = 0, slab_end_ = 0;             // what is left of the page that small pieces come from
  std::unordered_map<std::uint64_t, int> pieces_in_slab_;  // by the page's offset
};

}  // namespace plenum::dsm
