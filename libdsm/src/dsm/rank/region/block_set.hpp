#pragma once

#include "dsm/array/geometry.hpp"

#include <atomic>
#include <bit>
#include <cstdlib>
#include <new>
#include <vector>

namespace plenum::dsm {

/// A set of an array's blocks. Its time and resident memory follow the blocks that are added, not the array's size.
/// Any thread may call contains() while one changes it.
class BlockSet {
 public:
  explicit BlockSet(std::uint64_t blocks) : blocks_(blocks) {}
  ~BlockSet() { std::free(bits_); }
  BlockSet(const BlockSet&) = delete;
  BlockSet& operator=(const BlockSet&) = delete;

  bool contains(std::uint64_t block) const {
    const Word* bits = bits_.load(std::memory_order_acquire);
    return bits != nullptr && (bits[block / 64].load() >> block % 64 & 1) != 0;
  }

  void add(BlockSpan span) {
    Word* bits = bits_.load(std::memory_order_relaxed);
    if (bits == nullptr) [[unlikely]] {
      bits_ = bits = static_cast<Word*>(std::calloc(divide_up(blocks_, 64), sizeof(Word)));
      if (bits == nullptr) throw std::bad_alloc();
    }
    for (std::uint64_t block = span.first; block < span.end();) {
      const std::uint64_t count = std::min(64 - block % 64, span.end() - block);
      const std::uint64_t word = bits[block / 64].load(std::memory_order_relaxed);
      if (word == 0) used_.push_back(block / 64);
      bits[block / 64].store(word | ~0ULL >> (64 - count) << block % 64, std::memory_order_release);
      block += count;
    }
  }

  /// Visits each block, and empties the set.
  template <class F>
  void drain(F visit) {
    for (const std::uint64_t index : used_) {
      for (std::uint64_t word = bits_.load()[index].exchange(0); word != 0; word &= word - 1) {
        visit(index * 64 + std::countr_zero(word));
      }
    }
    used_.clear();
  }

 private:
  using Word = std::atomic<std::uint64_t>;

  std::uint64_t blocks_;
  std::atomic<Word*> bits_ = nullptr;
  std::vector<std::uint64_t> used_;
};

}  // namespace plenum::dsm
