#pragma once

#include "dsm/server/array_sites.hpp"

#include <map>

namespace plenum::dsm {

/// The home's side of array coherence: it serves blocks, applies writes, and invalidates the copies that they outdate.
class Homes {
 public:
  Homes(Context& context, ArraySites& sites) : context_(context), sites_(sites) {}

  /// Applies the writes of a domain, which has applied them to its own copies.
  void write(int writer, ObjectId, Bytes ops);
  void on(Peer from, const message::Dirty&);
  void on(Peer from, const message::Fetch&);
  void on(Peer from, const message::Unshare&);
  void on(Peer from, const message::Read&);
  void on(Peer from, const message::Atomic&);

  /// A rank that dies cannot say which blocks it wrote in place, so all copies of this domain's blocks must go.
  void invalidate_everything();

 private:
  static void take_sharers(ArraySite&, std::uint64_t block, int spared, BlocksByDomain&);
  void invalidate(const ArraySite&, int writer, BlocksByDomain&);

  Context& context_;
  ArraySites& sites_;
};

}  // namespace plenum::dsm
