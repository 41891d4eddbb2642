#pragma once

#include "dsm/rank/cache/reader.hpp"

#include <plenum/error.hpp>

namespace plenum::dsm {

/// Memory under open views that has to keep step with the rest of the rank. Any thread may call it, also after it has
/// closed.
class ArrayView : public LiveView {
 public:
  /// Returns where the box's elements are.
  virtual Destination open(TracedAccess&) = 0;
  /// It does not throw.
  virtual void close() = 0;

  /// Passes on its stores within a box, as far as another call would otherwise miss them. An atomic misses more.
  virtual void before_access(const Bounds&, bool atomic) = 0;
  /// Comes to show a write within the box.
  virtual void after_write(const Bounds&, bool atomic) = 0;
};

/// What the program's view is a part of.
struct BackedView : detail::OpenView {
  std::span<std::byte> private_memory;  ///< empty if it is the domain's
  std::shared_ptr<void> keeper;         ///< of any memory under it that the array does not own
};

/// A box of the domain's memory, across homes and copies alike. The server finds what was stored into copies.
std::shared_ptr<ArrayView> make_in_place_view(Region&, Reader&, const Bounds&, const Slab&, bool writes,
                                              std::vector<BlockSpan> foreign);

/// Passing stores on waits only to pace a large write. If that is broken off the job is doomed, as the next call will
/// say.
template <class F>
void unless_doomed(const Session& session, F work) {
  try {
    if (session.is_open()) work();
  } catch (const RankLost&) {
  }
}

}  // namespace plenum::dsm
