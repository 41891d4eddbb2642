#pragma once

#include "dsm/server/array_site.hpp"

#include <memory>

namespace plenum::dsm {

/// Keeps a block that a whole large job reads from swamping its home. For each home, an array's domains form a tree,
/// with the home's neighbours as its children. A domain further down borrows a few blocks from its parent's copies,
/// and the parent passes each invalidation on before it acknowledges it.
class Relays {
 public:
  explicit Relays(Context& context) : context_(context) {}

  /// Sends a valid copy to a child.
  void lend(const ArraySite&, std::uint64_t block, int child);
  /// Passes an invalidation on, and acknowledges it once the children have.
  void pass_on(Peer from, std::uint64_t ticket, ObjectId, int writer, const std::vector<BlockSpan>&);
  /// For this domain's own writes, which the home does not tell it of.
  void outdate(ObjectId, const std::vector<BlockSpan>&);
  bool has_lent(ObjectId object) const { return borrowers_.contains(object); }

  void on(Peer from, const message::InvalidateAck&);
  void forget(ObjectId object) { borrowers_.erase(object); }

 private:
  struct Debt {
    Peer to;
    std::uint64_t ticket;
    std::size_t awaited;
  };

  BlocksByDomain borrowers_of(ObjectId, const std::vector<BlockSpan>&) const;

  Context& context_;
  // A child stays listed for good. An invalidation that some relay began for its own write may still be on its way
  // down, unknown to the home, and the home's next one must not be acknowledged ahead of it.
  std::unordered_map<ObjectId, std::unordered_map<std::uint64_t, std::set<int>>> borrowers_;  // of each block
  std::unordered_map<std::uint64_t, std::shared_ptr<Debt>> debts_;  // by the ticket that was passed on
};

}  // namespace plenum::dsm
