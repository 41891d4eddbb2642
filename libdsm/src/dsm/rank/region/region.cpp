#include "dsm/rank/region/region.hpp"

#include "dsm/protocol/storage.hpp"

namespace plenum::dsm {

Region::Region(Session& session, const Descriptor& array, std::optional<std::uint64_t> offset, detail::FastPaths& fast)
    : session_(session), descriptor_(array), fast_(fast) {
  if (!offset || !array.in_one_domain()) spread_ = std::make_unique<Spread>(array);
  if (is_stored_by_shares(array.spec)) shares_ = std::make_unique<Shares>(array);
  fast_.views_may_be_copies = shares_ != nullptr;
  if (!offset) return;
  Link& link = session_.link();
  const ArrayStorage storage(array, spread_ ? geometry() : Geometry(array), link.segment().page_bytes(), link.board());
  memory_ = link.segment().map(*offset, storage.bytes);
  segment_offset_ = *offset + storage.data_offset;
  elements_ = storage.elements(type(), memory_.get());
  fast_.base = elements_.at(0);
  fast_.runtime = &session_.threads();
  if (!spread_) return;
  spread_->words = &ArrayStorage::array_words(memory_.get(), geometry());
  fast_.changes = &array_words().changes;
}

Region::~Region() {
  const std::scoped_lock lock(session_.latch());
  if (unpublished_.is_listed() && session_.is_open()) publish(false);
  unpublished_.leave();
  stored_to_.leave();
}

std::optional<Slab> Region::slab_of(const Bounds& box) const {
  if (!shares_) return Slab{offset_in(shape(), box.begin), extents_of(box), strides_of(shape())};
  std::optional<Slab> whole;
  shares_->for_each_part(box, [&](const Bounds& part, const Slab& slab) {
    if (volume(part) == volume(box)) whole = slab;
  });
  return whole;
}

void Region::count_follower(int change) {
  const std::scoped_lock lock(session_.latch());
  followers_ += change;
  fast_.storable = fast_.window_count = 0;
}

void Region::forget_hints() {
  fast_.loadable.store(0, std::memory_order_relaxed);
  const std::uint32_t count = fast_.own_changes.load(std::memory_order_relaxed) + 1;
  if (count % (1U << 30) == 0) fast_.hinted = 0;  // long before an old stamp could come round again
  fast_.own_changes.store(count, std::memory_order_release);
}

void Region::close_fast_paths() { fast_.loadable = fast_.storable = fast_.hinted = fast_.window_count = 0; }

detail::StoreWindow* Region::window_of(std::uint32_t thread) {
  constexpr std::uint32_t most_windows = 256;
  auto& windows = spread_->windows;
  if (thread >= most_windows) return nullptr;
  if (windows.empty() || thread >= windows.back().size()) windows.emplace_back(thread == 0 ? 1 : most_windows);
  fast_.windows.store(windows.back().data(), std::memory_order_release);
  fast_.window_count.store(windows.back().size(), std::memory_order_release);
  return &windows.back()[thread];
}

bool Region::open_window(std::uint64_t offset, const void* value) {
  if (session_.detour().is_on()) return false;
  const Geometry::Piece piece = is_whole() ? Geometry::Piece{} : geometry().piece_at(offset);
  if (!is_whole() && !is_at_home(geometry().home_of(piece.block))) return false;
  const std::uint32_t thread = session_.threads().current().index;
  const std::scoped_lock lock(session_.latch());
  if (session_.detour().is_on() || followers_ > 0) return false;
  stored_to_.join();
  std::memcpy(element(offset), value, type().size);
  if (is_whole()) {
    fast_.storable.store(size(), std::memory_order_relaxed);
    return true;
  }
  session_.releases().enlist(unpublished_);
  spread_->dirty.add({piece.block, 1});
  detail::StoreWindow* window = window_of(thread);
  if (window == nullptr) return true;
  if (window->size == 0) spread_->open_windows.push_back(window);
  if (window->used.load(std::memory_order_relaxed)) spread_->dirty.add({window->block, 1});
  window->used.store(false, std::memory_order_relaxed);
  std::tie(window->begin, window->size, window->block) = std::tuple(piece.begin, piece.end - piece.begin, piece.block);
  return true;
}

/// The server says so before it reads for another domain. So if it has not, whatever it reads will have our writes.
bool Region::may_have_readers() const {
  if (is_whole()) return false;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return array_words().was_shared || array_words().is_watched;
}

void Region::mark_dirty(Run run) {
  if (!may_have_readers()) return;
  geometry().for_each_piece(run.offset, run.count, [this](std::uint64_t block, auto...) { add_dirty({block, 1}); });
}

void Region::mark_dirty(const Bounds& part, const Slab& slab) {
  if (!may_have_readers()) return;
  if (slab.count() == 1) return add_dirty({geometry().piece_at(slab.offset).block, 1});
  const std::scoped_lock lock(session_.latch());
  session_.releases().enlist(unpublished_);
  for_each_span(part, slab, [this](BlockSpan span) { spread_->dirty.add(span); });
}

/// A release clears a block's mark before it passes the block on. So if the mark is still there, the write will be too.
void Region::add_dirty(BlockSpan span) {
  if (span.count == 1 && spread_->dirty.contains(span.first)) return;
  const std::scoped_lock lock(session_.latch());
  session_.releases().enlist(unpublished_);
  spread_->dirty.add(span);
}

void Region::post_queued() {
  if (spread_->queued_bytes == 0) return;
  for (const auto& [home, ops] : spread_->queued) session_.line().post(message::Write{descriptor_.id, home, ops});
  spread_->queued.clear();
  session_.releases().count_writes(std::exchange(spread_->queued_bytes, 0));
}

/// Other threads' windows stay open, since they may be storing right now.
bool Region::publish(bool meeting) {
  post_queued();
  auto& open = spread_->open_windows;
  if (!open.empty()) {
    const std::uint32_t thread = session_.threads().current().index;
    std::erase_if(open, [&](detail::StoreWindow* window) {
      if (window->used.exchange(false)) spread_->dirty.add({window->block, 1});
      const auto is_mine = [&](const auto& windows) { return thread < windows.size() && window == &windows[thread]; };
      if (std::ranges::any_of(spread_->windows, is_mine)) window->size = 0;
      return window->size == 0;
    });
  }
  // The server adds a sharer before it reads a block, so either we see the sharer or its copy has our writes.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  message::Dirty dirty{descriptor_.id, meeting, {}};
  const bool is_watched = is_member() && array_words().is_watched;
  spread_->dirty.drain([&](std::uint64_t block) {
    if (is_watched || word(block) != 0) add_block(dirty.blocks, block);
  });
  if (!dirty.blocks.empty()) session_.line().post(dirty);
  return !open.empty();
}

void Region::note_unsettled(Hull hull) {
  unsettled_.add(hull.begin, hull.end - hull.begin);
  is_unsettled_.store(true, std::memory_order_release);
  forget_hints();
}

void Region::unsettle(Hull hull) {
  const std::scoped_lock lock(session_.latch());
  note_unsettled(hull);
}

void Region::settle_slowly(Hull hull) {
  std::unique_lock lock(session_.latch());
  if (!unsettled_.overlaps(hull)) return;
  post_queued();
  const std::uint32_t writes = fast_.own_changes;
  lock.unlock();
  session_.line().sync();
  session_.line().check_doom();  // if so, there may have been no answer
  lock.lock();
  if (fast_.own_changes != writes) return;  // another thread has written meanwhile
  unsettled_ = {};
  is_unsettled_.store(false, std::memory_order_release);
}

std::uint64_t Region::atomic(std::uint64_t offset, const AtomicOp& op, TracedAccess& access) {
  if (session_.detour().wants_touches()) [[unlikely]]
    session_.detour().touch(descriptor_, offset, is_whole() ? descriptor_.link() : geometry().home_at(offset));
  if (is_whole()) return elements_.apply(offset, op);
  const int home = geometry().home_at(offset);
  if (is_at_home(home)) {
    const std::uint64_t old = elements_.apply(offset, op);
    mark_dirty({offset, 1});
    if (!session_.detour().is_on()) return old;
    const std::scoped_lock lock(session_.latch());
    if (Diversion* diversion = session_.detour().diversion()) diversion->bypassed = true;
    return old;
  }
  access.reaches(home);
  access.waits();
  if (is_unsettled_) {
    const std::scoped_lock lock(session_.latch());
    post_queued();
  }
  const auto reply = session_.line().call<message::AtomicReply>(message::Atomic{descriptor_.id, home, offset, op});
  if (const auto& kept = session_.releases().kept)
    kept->drop({descriptor_.id, offset / KeptPages::elements_per_page(type().size)});
  return reply.old;
}

void Region::overlay(Run run, std::byte* values) {
  const std::scoped_lock lock(session_.latch());
  if (is_shadowed()) session_.detour().diversion()->overlay(descriptor_.id, run, values);
}

Effect Region::effect_on(std::uint64_t offset) {
  const std::scoped_lock lock(session_.latch());
  return is_shadowed() ? session_.detour().diversion()->effect_on(descriptor_.id, offset) : Effect::none;
}

}  // namespace plenum::dsm
