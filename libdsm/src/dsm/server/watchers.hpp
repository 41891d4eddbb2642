#pragma once

#include "dsm/server/array_sites.hpp"

namespace plenum::dsm {

/// The home's side of faces (faces.hpp). A face gets its new values when a barrier publishes a write near it. After any
/// other write it is stale, and no longer watched.
class Watchers {
 public:
  Watchers(Context& context, ArraySites& sites) : context_(context), sites_(sites) {}

  void on(Peer from, const message::Watch&);
  void on(Peer from, const message::Unwatch&);

  /// For writes in place.
  void publish(ArraySite&, const message::Dirty&);
  /// For writes to elements. The domain that is `spared` has outdated its own faces.
  void outdate(ArraySite&, Hull, int spared);

 private:
  template <class F>
  static void remove_if(ArraySite&, F is_gone);
  void send_stale(const ArraySite&, const Watcher&);

  Context& context_;
  ArraySites& sites_;
};

}  // namespace plenum::dsm
