#pragma once

#include "dsm/protocol/cells.hpp"

#include <set>
#include <unordered_map>
#include <vector>

namespace plenum::dsm {

/// Which domains may have a copy of each home block. The first four are in the block's word, 16 bits each, where a
/// rank that has written the block can see that there are some.
class Sharers {
 public:
  static constexpr int most_domains = 0xffff;

  explicit Sharers(BlockWord* words) : words_(words) {}

  bool any() const { return shared_blocks_ > 0; }
  bool any(std::uint64_t block) const { return words_[block].load(std::memory_order_relaxed) != 0; }

  /// The caller needs a full fence between this and reading the block.
  void add(std::uint64_t block, int domain) {
    const std::uint64_t word = words_[block].load(std::memory_order_relaxed);
    if (slot_of(word, domain) < slots) return;
    if (word >> 48 == 0) {
      store(block, word << 16 | (domain + 1));
    } else {
      overflow_[block].insert(domain);
    }
  }

  void remove(std::uint64_t block, int domain) {
    std::uint64_t word = words_[block].load(std::memory_order_relaxed);
    const auto more = overflow_.find(block);
    if (const int slot = slot_of(word, domain); slot < slots) {
      const std::uint64_t below = (1ULL << 16 * slot) - 1;
      word = (word >> 16 & ~below) | (word & below);
      if (more != overflow_.end()) word = word << 16 | (more->second.extract(more->second.begin()).value() + 1);
      store(block, word);
    } else if (more != overflow_.end()) {
      more->second.erase(domain);
    }
    if (more != overflow_.end() && more->second.empty()) overflow_.erase(more);
  }

  /// Valid until the next call.
  const std::vector<int>& of(std::uint64_t block) {
    listed_.clear();
    for (std::uint64_t word = words_[block].load(std::memory_order_relaxed); word != 0; word >>= 16) {
      listed_.push_back(static_cast<int>(word & 0xffff) - 1);
    }
    if (const auto more = overflow_.find(block); more != overflow_.end()) {
      listed_.insert(listed_.end(), more->second.begin(), more->second.end());
    }
    return listed_;
  }

 private:
  static constexpr int slots = 4;

  static int slot_of(std::uint64_t word, int domain) {
    int slot = 0;
    while (slot < slots && static_cast<int>(word >> 16 * slot & 0xffff) != domain + 1) ++slot;
    return slot;
  }

  void store(std::uint64_t block, std::uint64_t word) {
    shared_blocks_ += (word != 0 ? 1 : 0) - (any(block) ? 1 : 0);
    words_[block].store(word, std::memory_order_release);
  }

  BlockWord* words_;
  std::int64_t shared_blocks_ = 0;
  std::unordered_map<std::uint64_t, std::set<int>> overflow_;
  std::vector<int> listed_;
};

}  // namespace plenum::dsm
