#pragma once

#include "dsm/server/watchers.hpp"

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
  void on(Peer from, const message::Watch& watch) { watchers_.on(from, watch); }
  void on(Peer from, const message::Unwatch& unwatch) { watchers_.on(from, unwatch); }
  void on(Peer from, const message::Read& read) { answer(from, read); }
  void on(Peer from, const message::ReadRuns& read) { answer(from, read); }
  void on(Peer from, const message::Gather& gather) { answer(from, gather); }
  void on(Peer from, const message::Atomic&);

  /// A rank that dies cannot say which blocks it wrote in place, so all copies of this domain's blocks must go.
  void invalidate_everything();

 private:
  void record_transfer(const ArraySite&, int peer, std::uint64_t bytes);
  template <class Item>
  void answer(Peer from, const message::ExactRead<Item>&);
  static void take_sharers(ArraySite&, std::uint64_t block, int spared, BlocksByDomain&);
  void invalidate(const ArraySite&, int writer, BlocksByDomain&);

  Context& context_;
  ArraySites& sites_;
  Watchers watchers_{context_, sites_};
};

}  // namespace plenum::dsm
