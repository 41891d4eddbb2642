#include "dsm/server/copies.hpp"

#include "dsm/array/ops.hpp"

namespace plenum::dsm {
namespace {

/// Bounds the buffers that a huge view or prefetch needs on both sides.
constexpr std::uint64_t most_bytes_under_way = std::uint64_t{4} << 20;

bool has(const BlockWord& word, std::uint64_t flag) { return (word.load(std::memory_order_relaxed) & flag) != 0; }

}  // namespace

void Copies::write(const message::Write& write) {
  const ArraySite* site = sites_.find(write.object);
  const bool has_lent = relays_.has_lent(write.object);
  if (site != nullptr && (site->resident_blocks > 0 || has_lent)) {
    Activity& activity = activity_of(*site);
    std::vector<BlockSpan> written;
    for_each_op(write.ops, site->type.size, [&](const WriteOp& op, const std::byte* values) {
      site->geometry.check(Run{op.offset, op.count});
      site->geometry.for_each_piece(
          op.offset, op.count, [&](std::uint64_t block, std::uint64_t offset, std::uint32_t count) {
            if (has_lent) add_block(written, block);
            if (!has(site->words[block], copy_word::resident)) return;
            const WriteOp piece{offset, count, op.action};
            const std::byte* first =
                op.action == Action::fill ? values : values + (offset - op.offset) * site->type.size;
            activity.twins.apply(block, piece, first);
            if (Fetching* fetching = find_in(activity.fetching, block))
              append_op(fetching->unseen, piece, first, site->type.size);
          });
    });
    relays_.outdate(site->id, written);
  }
  if (site != nullptr) faces_.outdate(*site, write.ops);
  context_.fence.send_write(write.home, write);
}

void Copies::on(Peer from, const message::Open& open) {
  if (sites_.find(open.object, open.blocks) == nullptr) return;
  requests_.push_back(std::make_shared<Request>(Request{from, open}));
  pump();
}

void Copies::pump() {
  for (; !requests_.empty(); requests_.pop_front()) {
    const std::shared_ptr<Request>& request = requests_.front();
    ArraySite* site = sites_.find(request->open.object);
    if (site == nullptr) continue;
    if (!work_on(*site, request)) break;
    count_down(*request);
  }
  cache_.trim();
}

/// Returns whether all of the request's blocks are there or asked for.
bool Copies::work_on(ArraySite& site, const std::shared_ptr<Request>& request) {
  Activity& activity = activity_of(site);
  const std::vector<BlockSpan>& spans = request->open.blocks;
  BlocksByDomain wanted;
  while (request->span < spans.size() && bytes_under_way_ < most_bytes_under_way) {
    const std::uint64_t block = spans[request->span].first + request->within;
    if (++request->within == spans[request->span].count) {
      ++request->span;
      request->within = 0;
    }
    cache_.admit(site, block);
    if (has(site.words[block], copy_word::valid)) continue;
    Fetching& fetching = want(site, activity, block, wanted);
    if (request->open.purpose == message::Open::prefetch) continue;
    fetching.waiting.push_back(request);
    ++request->missing;
  }
  ask_for(site, wanted);
  return request->span == spans.size();
}

/// Adds a resident block to those wanted from its home, unless it is under way.
Copies::Fetching& Copies::want(ArraySite& site, Activity& activity, std::uint64_t block, BlocksByDomain& wanted) {
  const auto [fetching, is_new] = activity.fetching.try_emplace(block);
  if (is_new) {
    ++site.words[block];
    site.words[block] &= ~copy_word::rent;
    bytes_under_way_ += site.geometry.largest_block_bytes();
    add_block(wanted[site.geometry.home_of(block)], block);
  }
  return fetching->second;
}

void Copies::ask_for(const ArraySite& site, BlocksByDomain& wanted) {
  for (auto& [home, blocks] : wanted) {
    const int source = site.geometry.source_for(context_.domain, home, context_.job.fan_out);
    // A relay's copy may lack this domain's writes until they are acknowledged.
    if (source == home || context_.fence.awaits_write(home) || site.bytes_of(blocks) > message::most_borrowed_bytes) {
      context_.post.send({home}, message::Fetch{site.id, std::move(blocks)});
    } else {
      context_.post.send({source}, message::Borrow{site.id, std::move(blocks)});
    }
  }
}

/// A child does not queue behind this domain's own requests, which may be waiting for that very child.
void Copies::on(Peer from, const message::Borrow& borrow) {
  ArraySite* site = sites_.find(borrow.object, borrow.blocks);
  if (site == nullptr) return;
  BlocksByDomain wanted;
  for_each_block(borrow.blocks, [&](std::uint64_t block) {
    if (has(site->words[block], copy_word::valid)) return relays_.lend(*site, block, from.domain);
    cache_.admit(*site, block);
    want(*site, activity_of(*site), block, wanted).borrowers.push_back(from.domain);
  });
  ask_for(*site, wanted);
  cache_.trim();
}

void Copies::count_down(Request& request) {
  const message::Open& open = request.open;
  if (--request.missing > 0 || open.purpose == message::Open::prefetch || context_.has_left(request.from.rank)) return;
  if (open.purpose == message::Open::update) {
    Activity& activity = activities_.at(open.object);
    for_each_block(open.blocks, [&](std::uint64_t block) {
      activity.twins.open(block);
      ++activity.views[{request.from.rank, block}];
    });
  }
  context_.post.send(request.from, message::Done{});
}

void Copies::write_back(const ArraySite& site, int rank, const std::vector<BlockSpan>& blocks, bool closes) {
  Activity& activity = activity_of(site);
  std::map<int, Buffer> by_home;
  for_each_block(blocks, [&](std::uint64_t block) {
    Buffer& ops = by_home[site.geometry.home_of(block)];
    const std::size_t before = ops.size();
    activity.twins.take_stores(block, ops);
    if (Fetching* fetching = find_in(activity.fetching, block)) fetching->unseen.append(Bytes(ops).subspan(before));
    if (!closes) return;
    activity.twins.close(block);
    if (--activity.views[{rank, block}] == 0) activity.views.erase({rank, block});
  });
  // Even with no change: a child may have borrowed a value that was stored and then put back.
  relays_.outdate(site.id, blocks);
  for (const auto& [home, ops] : by_home) {
    faces_.outdate(site, ops);
    if (!ops.empty()) context_.fence.send_write(home, message::Write{site.id, home, ops});
  }
}

void Copies::on(Peer from, const message::WriteBack& back) {
  const ArraySite* site = sites_.find(back.object, back.blocks);
  require(site != nullptr, "a view is of no array");
  write_back(*site, from.rank, back.blocks, back.closes);
}

void Copies::on(Peer from, const message::Data& data) {
  const ArraySite* site = sites_.find(data.object, data.blocks);
  if (site == nullptr) return;
  Activity& activity = activity_of(*site);
  Bytes contents = data.bytes;
  for_each_block(data.blocks, [&](std::uint64_t block) {
    const int home = site->geometry.home_of(block);
    if (from.domain != home && !activity.fetching.at(block).unseen.empty()) {
      // There is no telling whether a relay's copy has those writes, but the home has them by now.
      activity.fetching.at(block).unseen.clear();
      take(contents, site->geometry.bytes_of(block));
      context_.post.send({home}, message::Fetch{site->id, {{block, 1}}});
      return;
    }
    if (from.domain != home) {
      activity.borrowed.insert(block);
    } else {
      activity.borrowed.erase(block);
    }
    const auto fetched = activity.fetching.extract(block);
    require(!fetched.empty(), "a block has come unasked");
    activity.twins.refresh(block, contents, fetched.mapped().unseen);
    site->words[block] += copy_word::valid + copy_word::version_step - 1;
    bytes_under_way_ -= site->geometry.largest_block_bytes();
    record_copy(context_, trace::Kind::copy_fetch, *site, block, home);
    for (const int child : fetched.mapped().borrowers) relays_.lend(*site, block, child);
    for (const auto& request : fetched.mapped().waiting) count_down(*request);
  });
  pump();
}

void Copies::invalidate(const ArraySite& site, std::uint64_t block, int writer) {
  if (!has(site.words[block], copy_word::valid)) return;
  site.words[block] += copy_word::version_step - copy_word::valid;
  site.announce_change();
  record_copy(context_, trace::Kind::copy_invalidate, site, block, writer);
}

void Copies::on(Peer from, const message::Invalidate& stale) {
  if (const ArraySite* site = sites_.find(stale.object, stale.blocks)) {
    for_each_block(stale.blocks, [&](std::uint64_t block) { invalidate(*site, block, stale.writer); });
  }
  relays_.pass_on(from, stale.ticket, stale.object, stale.writer, stale.blocks);
}

void Copies::on(Peer from, const message::Push& push) {
  if (const ArraySite* site = sites_.find(push.object, push.blocks)) {
    Activity& activity = activity_of(*site);
    // There is no telling which unacknowledged writes the contents include.
    const bool usable = !context_.fence.awaits_write(from.domain);
    message::Unshare declined{site->id, {}};
    Bytes contents = push.bytes;
    for_each_block(push.blocks, [&](std::uint64_t block) {
      BlockWord& word = site->words[block];
      if (usable && has(word, copy_word::valid) && has(word, copy_word::referenced) &&
          !activity.borrowed.contains(block)) {
        word &= ~copy_word::referenced;
        activity.twins.refresh(block, contents, {});
        word += copy_word::version_step;
        record_copy(context_, trace::Kind::copy_invalidate, *site, block, from.domain);
        record_copy(context_, trace::Kind::copy_fetch, *site, block, from.domain);
        return;
      }
      take(contents, site->geometry.bytes_of(block));
      invalidate(*site, block, from.domain);
      // A Fetch under way makes this domain a sharer again, and an Unshare would arrive after it.
      if (!activity.fetching.contains(block)) add_block(declined.blocks, block);
    });
    site->announce_change();  // so that the next read marks its copy as referenced
    if (!declined.blocks.empty()) context_.post.send(from, declined);
  }
  if (!relays_.has_lent(push.object)) return context_.fence.acknowledge_push(from, push.ticket);
  relays_.pass_on(from, push.ticket, push.object, from.domain, push.blocks);
}

/// The rank's views close, so that the homes and the copies agree on what it stored.
void Copies::on_departure(int rank) {
  for (auto& [id, activity] : activities_) {
    std::vector<BlockSpan> blocks;
    for (const auto& [key, count] : activity.views) {
      for (int i = 0; i < count && key.first == rank; ++i) add_block(blocks, key.second);
    }
    if (!blocks.empty()) write_back(sites_.at(id), rank, blocks, true);
  }
}

void Copies::forget(const ArraySite& site) {
  if (const Activity* activity = find_in(activities_, site.id)) {
    bytes_under_way_ -= activity->fetching.size() * site.geometry.largest_block_bytes();
    activities_.erase(site.id);
  }
  faces_.forget(site.id);
  relays_.forget(site.id);
  cache_.forget(site);
}

}  // namespace plenum::dsm
