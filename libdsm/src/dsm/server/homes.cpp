#include "dsm/server/homes.hpp"

#include "dsm/array/ops.hpp"

namespace plenum::dsm {
namespace {

/// Pushing saves the reader a round trip, which is worth little next to a large transfer that it may not want.
constexpr std::uint64_t most_pushed_bytes = std::uint64_t{1} << 20;

/// The reader stores one piece while the home copies the next. Open MPI sends up to 64 KiB over TCP without first
/// asking the receiver.
void send_in_pieces(Post& post, Peer to, const ArraySite& site, const std::vector<BlockSpan>& blocks) {
  constexpr std::uint64_t piece_bytes = std::uint64_t{60} << 10;
  std::uint64_t count = 0;
  for (const BlockSpan& span : blocks) count += span.count;
  const std::uint64_t most = std::max<std::uint64_t>(1, piece_bytes / site.geometry.largest_block_bytes());
  if (count <= most) return send_blocks(post, to, site, blocks);

  const std::uint64_t even = divide_up(count, divide_up(count, most));
  std::vector<BlockSpan> piece;
  std::uint64_t done = 0;
  for_each_block(blocks, [&](std::uint64_t block) {
    add_block(piece, block);
    if (++done % even != 0 && done < count) return;
    send_blocks(post, to, site, piece);
    piece.clear();
    post.hurry(to.domain);
  });
}

}  // namespace

void Homes::take_sharers(ArraySite& site, std::uint64_t block, int spared, BlocksByDomain& taken) {
  if (!site.sharers.any(block)) return;
  for (const int domain : site.sharers.of(block)) {
    if (domain == spared) continue;
    site.sharers.remove(block, domain);
    add_block(taken[domain], block);
  }
}

void Homes::invalidate(const ArraySite& site, int writer, BlocksByDomain& stale) {
  for (auto& [domain, blocks] : stale) {
    context_.fence.send_invalidation(domain, message::Invalidate{site.id, writer, std::move(blocks)});
  }
}

void Homes::write(int writer, ObjectId object, Bytes ops) {
  ArraySite* site = sites_.find(object);
  if (site == nullptr) return;
  BlocksByDomain stale;
  ElementBatch singles(site->type);
  for_each_op(ops, site->type.size, [&](const WriteOp& op, const std::byte* values) {
    site->geometry.check(Run{op.offset, op.count});
    if (op.count == 1) {
      singles.add(op.action, site->element(op.offset), values);
    } else {
      singles.flush();
      perform(site->type, op.action, site->element(op.offset), values, op.count);
    }
    if (site->sharers.any()) take_sharers(*site, site->geometry.piece_at(op.offset).block, writer, stale);
  });
  singles.flush();
  invalidate(*site, writer, stale);
}

void Homes::on(Peer, const message::Dirty& dirty) {
  ArraySite* site = sites_.find(dirty.object, dirty.blocks);
  if (site == nullptr) return;
  BlocksByDomain stale, pushed;
  std::uint64_t room = dirty.push ? most_pushed_bytes : 0;
  for_each_block(dirty.blocks, [&](std::uint64_t block) {
    const std::vector<int>& readers = site->sharers.of(block);
    const std::uint64_t cost = readers.size() * site->geometry.largest_block_bytes();
    if (cost > room) return take_sharers(*site, block, Ledger::no_domain, stale);
    room -= cost;
    for (const int domain : readers) add_block(pushed[domain], block);
  });
  invalidate(*site, context_.domain, stale);
  for (const auto& [domain, blocks] : pushed) {
    site->copy_out(blocks,
                   context_.fence.send_invalidation(domain, message::Push{site->id, blocks}, site->bytes_of(blocks)));
  }
}

void Homes::on(Peer from, const message::Fetch& fetch) {
  ArraySite* site = sites_.find(fetch.object, fetch.blocks);
  if (site == nullptr) return;
  for_each_block(fetch.blocks, [&](std::uint64_t block) { site->sharers.add(block, from.domain); });
  // A releasing rank has the opposite order, so either it sees the sharer or the copy has its writes.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  send_in_pieces(context_.post, from, *site, fetch.blocks);
}

void Homes::on(Peer from, const message::Unshare& unshare) {
  if (ArraySite* site = sites_.find(unshare.object, unshare.blocks)) {
    for_each_block(unshare.blocks, [&](std::uint64_t block) { site->sharers.remove(block, from.domain); });
  }
}

void Homes::on(Peer from, const message::Read& read) {
  if (read.home != context_.domain) return context_.post.forward(from, read.home, read);
  const ArraySite* site = sites_.find(read.object);
  if (site == nullptr) return;
  const std::uint64_t bytes = site->geometry.checked_bytes(read.runs, message::Read::batch_bytes);
  std::byte* out = context_.post.send(from, message::ReadReply{read.home, {}}, bytes);
  for (const Run& run : read.runs) out = site->copy_out(run, out);
}

void Homes::on(Peer from, const message::Atomic& atomic) {
  if (atomic.home != context_.domain) return context_.post.forward(from, atomic.home, atomic);
  ArraySite* site = sites_.find(atomic.object);
  if (site == nullptr) return;
  site->geometry.check(Run{atomic.offset, 1});
  const std::uint64_t old = carry_out(atomic, site->type, site->element(atomic.offset));
  if (site->sharers.any()) {
    // The caller's copy goes too, even after a failed exchange: it must not read an older value next.
    BlocksByDomain stale;
    take_sharers(*site, site->geometry.piece_at(atomic.offset).block, Ledger::no_domain, stale);
    invalidate(*site, from.domain, stale);
  }
  context_.fence.acknowledge(from, message::AtomicReply{old});
}

void Homes::invalidate_everything() {
  sites_.for_each_used([this](ArraySite& site) {
    if (!site.sharers.any()) return;
    BlocksByDomain stale;
    site.geometry.for_each_span({.end = site.geometry.shape()}, [&](BlockSpan span, int home) {
      if (home != context_.domain) return;
      for_each_block({span}, [&](std::uint64_t block) { take_sharers(site, block, Ledger::no_domain, stale); });
    });
    invalidate(site, context_.domain, stale);
  });
}

}  // namespace plenum::dsm
