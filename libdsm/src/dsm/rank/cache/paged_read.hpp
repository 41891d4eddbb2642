#pragma once

#include "dsm/rank/region/region.hpp"

namespace plenum::dsm {

/// One read of a guest, through the pages that it keeps. Name all its elements, fetch, and then copy them.
class PagedRead {
 public:
  /// Null unless the region's reads may go this way. Only a diversion is sure to leave the array as it is.
  static KeptPages* pages_for(Region& region) {
    return region.session().detour().is_on() ? region.session().releases().kept.get() : nullptr;
  }

  PagedRead(Region& region, KeptPages& kept);

  void want(Run);
  /// False if the pages would be far more than was asked for, so that it is better read exactly.
  bool fetch(TracedAccess&);
  void copy(Run, std::byte* out) const;

 private:
  bool is_wasteful() const;
  void read_ahead();

  Region& region_;
  KeptPages& kept_;
  const std::uint64_t epoch_, element_bytes_, page_size_;
  std::map<std::uint64_t, KeptPages::Page> pages_;  // null while they are missing
  std::uint64_t wanted_ = 0, missing_ = 0;          // elements, and pages
};

}  // namespace plenum::dsm
