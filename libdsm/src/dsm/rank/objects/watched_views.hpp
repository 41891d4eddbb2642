#pragma once

#include "dsm/rank/objects/array_view.hpp"
#include "dsm/rank/objects/canvas.hpp"

#include <list>

namespace plenum::dsm {

/// Tells an exact trace what a rank does through its views of one array. No call tells of a store, and in the domain's
/// memory it would look like any other rank's. So the program gets a canvas, which is compared with its twin.
/// Callers hold the rank's watch.
class WatchedViews final : public LiveView, public std::enable_shared_from_this<WatchedViews> {
 public:
  WatchedViews(Region& region, trace::Handle handle) : region_(region), session_(region.session()), handle_(handle) {
    session_.releases().start_watching();
  }

  /// Returns what the program gets in place of a view that is not empty. Call before_access() before that one opens.
  std::unique_ptr<detail::OpenView> watch(std::unique_ptr<BackedView>, const Bounds&, bool writes);

  // These keep program order between the views and the rank's other calls.
  void before_access(const Bounds&);
  void after_write(const Bounds&);

  void publish() override;
  void refresh() override { after_write({.end = {~0UL, ~0UL, ~0UL, ~0UL}}); }

 private:
  class Handle;
  struct View {
    Bounds box;
    bool writes;
    std::shared_ptr<Canvas> canvas;
    std::uint64_t offset;  // of its first element on the canvas, in bytes
    Coordinates strides;
    std::uint64_t thread;              // the serial of the one that opened it
    std::uint32_t site;                // in that thread's recorder
    std::shared_ptr<Mapping> alias{};  // a read view's own address, which shows whether it is used
    bool has_seen_release = false;
  };

  std::shared_ptr<Canvas> canvas_for(const BackedView&);
  void close(std::list<View>::iterator);
  template <class F>
  void for_each_row_in(const View&, const Bounds& part, F visit) const;
  void pass_stores_on(const Bounds& part, const View* closing);
  void take_changes_in(const View&, const Bounds& part);
  void record_loads(const View&, bool closes);
  void record(const View&, trace::Use, bool closes, Hull elements);

  Region& region_;
  Session& session_;
  const trace::Handle handle_;
  std::list<View> views_;         // once there are none, the array may be gone
  std::shared_ptr<Canvas> kept_;  // that of the domain's memory, if it is large
  std::optional<SharedList<LiveView>::Place> listing_;
};

}  // namespace plenum::dsm
