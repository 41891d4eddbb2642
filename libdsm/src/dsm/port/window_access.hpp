#pragma once

#include "dsm/rank/objects/window_client.hpp"

namespace plenum::dsm {

/// One transfer to or from one share of a window, as the trace will show it.
struct WindowAccess {
  const WindowClient& window;
  trace::Kind kind;
  int home;
  Hull hull;
  std::uint64_t bytes;

  Session& session() const { return window.region().session(); }
  bool is_local() const { return window.region().is_at_home(home); }

  /// All the time that a transfer to another domain takes counts as waiting.
  template <class F>
  void trace(F transfer) const {
    TracedAccess traced = window.region().traced();
    if (!is_local()) {
      traced.reaches(home);
      traced.waits();
    }
    transfer();
    traced.record(kind, window.handle(), hull.begin, bytes, hull.end - hull.begin);
  }
};

}  // namespace plenum::dsm
