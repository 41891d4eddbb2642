#pragma once

#include "dsm/rank/region/region.hpp"

namespace plenum::dsm {

/// A second mapping of a member's array, in which a page shows the domain's memory until this rank stores to it. So a
/// large view under a diversion copies nothing, and can still come to show the diverted writes.
class Mirror {
 public:
  explicit Mirror(Region& region) : region_(region), latch_(region.session().link()) {}

  /// Returns the array's first element. When the last user leaves, all pages show the domain's memory again.
  std::byte* enter();
  void leave();

  /// Call it before storing. Throws ResourceError.
  void detach(Hull);
  /// Whether some of the elements may be on a page that no longer follows the domain's memory.
  bool is_detached(Hull);

 private:
  /// In bytes of the mapping.
  Hull pages_of(Hull) const;

  Region& region_;
  Latch latch_;  // over all below
  std::shared_ptr<std::byte> memory_;
  int users_ = 0;
  Hull detached_, writable_;  // only what is writable counts against the limits on a process's memory
};

}  // namespace plenum::dsm
