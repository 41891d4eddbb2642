#pragma once

#include "dsm/array/geometry.hpp"

#include <bit>
#include <cstdlib>
#include <memory>
#include <new>
#include <vector>

namespace plenum::dsm {

/// A set of an array's blocks. Its time and resident memory follow the blocks that are added, not the array's size.
class BlockSet {
 public:
  explicit BlockSet(std::uint64_t blocks) : blocks_(blocks) {}

  void add(BlockSpan span) {
    if (!bits_) [[unlikely]] {
      bits_.reset(static_cast<std::uint64_t*>(std::calloc(divide_up(blocks_, 64), sizeof(std::uint64_t))));
      if (!bits_) throw std::bad_alloc();
    }
    for (std::uint64_t block = span.first; block < span.end();) {
      const std::uint64_t count = std::min(64 - block % 64, span.end() - block);
      std::uint64_t& word = bits_.get()[block / 64];
      if (word == 0) used_.push_back(block / 64);
      word |= ~0ULL >> (64 - count) << block % 64;
      block += count;
    }
  }

  /// Visits each block, and empties the set.
  template <class F>
  void drain(F visit) {
    for (const std::uint64_t index : used_) {
      for (std::uint64_t word = std::exchange(bits_.get()[index], 0); word != 0; word &= word - 1) {
        visit(index * 64 + std::countr_zero(word));
      }
    }
    used_.clear();
  }

 private:
  struct Free {
    void operator()(std::uint64_t* memory) const { std::free(memory); }
  };

  std::uint64_t blocks_;
  std::unique_ptr<std::uint64_t, Free> bits_;
  std::vector<std::uint64_t> used_;
};

}  // namespace plenum::dsm
