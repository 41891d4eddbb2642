#include "dsm/server/relays.hpp"

namespace plenum::dsm {

void Relays::lend(const ArraySite& site, std::uint64_t block, int child) {
  borrowers_[site.id][block].insert(child);
  send_blocks(context_.post, {child}, site, {{block, 1}});
}

BlocksByDomain Relays::borrowers_of(ObjectId object, const std::vector<BlockSpan>& blocks) const {
  BlocksByDomain result;
  const auto* lent = find_in(borrowers_, object);
  if (lent == nullptr) return result;
  for_each_block(blocks, [&](std::uint64_t block) {
    const std::set<int>* children = find_in(*lent, block);
    if (children == nullptr) return;
    for (const int child : *children) add_block(result[child], block);
  });
  return result;
}

void Relays::pass_on(Peer from, std::uint64_t ticket, ObjectId object, int writer,
                     const std::vector<BlockSpan>& blocks) {
  const BlocksByDomain stale = borrowers_of(object, blocks);
  if (stale.empty()) return static_cast<void>(context_.post.send(from, message::InvalidateAck{ticket}));
  const auto debt = std::make_shared<Debt>(Debt{from, ticket, stale.size()});
  for (const auto& [child, spans] : stale) {
    debts_.emplace(context_.fence.next_invalidation_ticket(), debt);
    context_.fence.send_invalidation(child, message::Invalidate{object, writer, spans});
  }
}

void Relays::outdate(ObjectId object, const std::vector<BlockSpan>& blocks) {
  for (const auto& [child, spans] : borrowers_of(object, blocks)) {
    context_.fence.send_invalidation(child, message::Invalidate{object, context_.domain, spans});
  }
}

void Relays::on(Peer, const message::InvalidateAck& ack) {
  const auto entry = debts_.extract(ack.ticket);
  if (entry.empty() || --entry.mapped()->awaited > 0) return;
  context_.post.send(entry.mapped()->to, message::InvalidateAck{entry.mapped()->ticket});
}

}  // namespace plenum::dsm
