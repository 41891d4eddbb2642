#pragma once

#include "dsm/server/array_sites.hpp"

#include <deque>

namespace plenum::dsm {

/// Charges the pages that copies take, and evicts the least lately read when there are too many. Homes are not told
/// of an eviction: they may invalidate a copy that is gone.
class Cache {
 public:
  Cache(Context& context, ArraySites& sites) : context_(context), sites_(sites) {}

  /// Makes a block resident, if it is not.
  void admit(ArraySite&, std::uint64_t block);
  /// Evicts until the copies fit, or only pinned ones are found.
  void trim();
  /// Call it before the array is freed.
  void forget(const ArraySite&);

 private:
  struct Entry {
    ObjectId object;
    std::uint64_t block;
  };
  struct Hole {
    std::uint64_t offset = 0, size = 0;
  };

  template <class F>
  void for_each_own_page(const ArraySite&, std::uint64_t block, F visit) const;
  bool shares_page(const ArraySite&, std::uint64_t page, std::uint64_t block) const;
  void evict(ArraySite&, std::uint64_t block, Hole&);

  Context& context_;
  ArraySites& sites_;
  const std::size_t page_ = context_.heap.segment().page_bytes();
  std::deque<Entry> clock_;  // one for each resident block, and `orphans_` for freed arrays
  std::uint64_t orphans_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t limit_ = 0;     // at the last trim
  std::uint64_t admitted_ = 0;  // blocks, since the last trim
};

}  // namespace plenum::dsm
