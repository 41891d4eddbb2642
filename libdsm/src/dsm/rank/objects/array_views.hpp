#pragma once

#include "dsm/rank/cache/reader.hpp"

#include <plenum/error.hpp>

namespace plenum::dsm {

/// An open view that has to keep step with the rest of the rank. Any thread may call it, also after it has closed.
class ArrayView : public LiveView {
 public:
  /// Returns where the box's first element is, and sets the strides.
  virtual void* open(Coordinates& strides, TracedAccess&) = 0;
  /// It does not throw.
  virtual void close() = 0;

  /// Passes on its stores within a box, as far as another call would otherwise miss them. An atomic misses more.
  virtual void before_access(const Bounds&, bool atomic) = 0;
  /// Comes to show a write within the box.
  virtual void after_write(const Bounds&, bool atomic) = 0;
};

/// The views of one array that a rank has open.
class ArrayViews {
 public:
  ArrayViews(Region& region, Reader& reader) : region_(region), reader_(reader), open_(region.session().latch()) {}

  /// The view keeps `owner` alive.
  std::unique_ptr<detail::OpenView> open(const Bounds&, bool writes, std::shared_ptr<void> owner, TracedAccess&);

  // These keep program order between the views and the rank's other calls.
  bool empty() const { return open_.empty(); }
  void before_access(const Bounds& box, bool atomic = false) const {
    open_.for_each([&](ArrayView& view) { view.before_access(box, atomic); });
  }
  void after_write(const Bounds& box, bool atomic = false) const {
    open_.for_each([&](ArrayView& view) { view.after_write(box, atomic); });
  }

 private:
  class Handle;

  Region& region_;
  Reader& reader_;
  SharedList<ArrayView> open_;
};

/// A box of the domain's memory, across homes and copies alike. The server finds what was stored into copies.
std::shared_ptr<ArrayView> make_in_place_view(Region&, Reader&, const Bounds&, bool writes,
                                              std::vector<BlockSpan> foreign);
/// A copy of the box for this rank alone: an outsider has no memory of the array, and diverted writes must not reach
/// it. If it `follows`, it shows the rank's later writes.
std::shared_ptr<ArrayView> make_private_view(Region&, Reader&, const Bounds&, bool writes, bool follows);

inline Coordinates strides_of(const Coordinates& shape) {
  return {shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1};
}
inline void* first_element(const Region& region, const Bounds& box) {
  return region.element(volume(box) == 0 ? 0 : offset_in(region.shape(), box.begin));
}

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
