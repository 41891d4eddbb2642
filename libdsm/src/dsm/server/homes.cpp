#include "dsm/server/homes.hpp"

#include "dsm/array/ops.hpp"

namespace plenum::dsm {
namespace {

/// Pushing saves the reader a round trip, which is worth little next to a large transfer that it may not want.
constexpr std::uint64_t most_pushed_bytes = std::uint64_t{1} << 20;

constexpr std::uint64_t piece_bytes = message::ReadPiece::piece_bytes;

void send_in_pieces(Post& post, Peer to, const ArraySite& site, const std::vector<BlockSpan>& blocks) {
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

void Homes::record_transfer(const ArraySite& site, int peer, std::uint64_t bytes) {
  if (peer != context_.domain)
    context_.recorder.instant(trace::Kind::transfer, site.handle, {.bytes = bytes, .peer = peer});
}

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
  record_transfer(*site, writer, ops.size());
  BlocksByDomain stale;
  Scatter singles(site->elements);
  Hull written;
  for_each_whole_op(ops, site->type.size, [&](const WriteOp& op, const std::byte* values) {
    if (op.is_scattered != 0 || (op.count == 1 && op.rows == 1)) {
      for_each_run(op, values, site->type.size, [&](const WriteOp& one, const std::byte* value) {
        site->geometry.check(Run{one.offset, 1});
        singles.add(one.action, {one.offset, value});
        written.add(one.offset, 1);
      });
    } else {
      const Hull hull = site->geometry.checked_hull(op);
      singles.flush();
      site->elements.apply(op.action, op.offset, values, op.plane());
      written.add(hull.begin, hull.end - hull.begin);
    }
    if (!site->sharers.any()) return;
    for_each_run(op, values, site->type.size, [&](const WriteOp& run, const std::byte*) {
      site->geometry.for_each_piece(run.offset, run.count,
                                    [&](std::uint64_t block, auto...) { take_sharers(*site, block, writer, stale); });
    });
  });
  singles.flush();
  invalidate(*site, writer, stale);
  watchers_.outdate(*site, written, writer);
}

void Homes::on(Peer, const message::Dirty& dirty) {
  ArraySite* site = sites_.find(dirty.object, dirty.blocks);
  if (site == nullptr) return;
  watchers_.publish(*site, dirty);
  if (!site->sharers.any()) return;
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
  site->array_words().was_shared = true;
  // A releasing rank has the opposite order, so either it sees the sharer or the copy has its writes.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  send_in_pieces(context_.post, from, *site, fetch.blocks);
}

void Homes::on(Peer from, const message::Unshare& unshare) {
  if (ArraySite* site = sites_.find(unshare.object, unshare.blocks)) {
    for_each_block(unshare.blocks, [&](std::uint64_t block) { site->sharers.remove(block, from.domain); });
  }
}

template <class Item>
void Homes::answer(Peer from, const message::ExactRead<Item>& read) {
  if (read.home != context_.domain) return context_.post.forward(from, read.home, read);
  const ArraySite* site = sites_.find(read.object);
  if (site == nullptr) return;
  Bytes unanswered = read.items;
  std::uint64_t count = 0, bytes = 0, all_bytes = 0;
  const auto fill = [&](std::byte* out) {
    const Unwatched pass{};
    for (bytes = 0; count > 0; --count) out = site->copy_out(unpacked<Item>(take(unanswered, sizeof(Item))), out);
  };
  read.for_each(site->geometry, [&](const Item&, std::uint64_t more) {
    if (count > 0 && bytes + more > piece_bytes) {
      fill(context_.post.send(from, message::ReadPiece{}, bytes));
      if (from.domain != context_.domain) context_.post.hurry(from.domain);
    }
    ++count;
    bytes += more;
    all_bytes += more;
  });
  record_transfer(*site, from.domain, all_bytes);
  fill(context_.post.send(from, message::ReadReply{}, bytes));
}
template void Homes::answer(Peer, const message::Read&);
template void Homes::answer(Peer, const message::ReadRuns&);
template void Homes::answer(Peer, const message::Gather&);

void Homes::on(Peer from, const message::Atomic& atomic) {
  if (atomic.home != context_.domain) return context_.post.forward(from, atomic.home, atomic);
  ArraySite* site = sites_.find(atomic.object);
  if (site == nullptr) return;
  site->geometry.check(Run{atomic.offset, 1});
  const std::uint64_t old = site->elements.apply(atomic.offset, atomic.op);
  record_transfer(*site, from.domain, site->type.size);
  // The caller's copy goes too, even after a failed exchange: it must not read an older value next.
  watchers_.outdate(*site, {atomic.offset, atomic.offset + 1}, Ledger::no_domain);
  if (site->sharers.any()) {
    BlocksByDomain stale;
    take_sharers(*site, site->geometry.piece_at(atomic.offset).block, Ledger::no_domain, stale);
    invalidate(*site, from.domain, stale);
  }
  context_.fence.acknowledge(from, message::AtomicReply{old});
}

void Homes::invalidate_everything() {
  sites_.for_each_used([this](ArraySite& site) {
    watchers_.outdate(site, Hull::everything(), Ledger::no_domain);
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
