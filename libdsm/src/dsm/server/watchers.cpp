#include "dsm/server/watchers.hpp"

namespace plenum::dsm {

using message::FaceNews;

template <class F>
void Watchers::remove_if(ArraySite& site, F is_gone) {
  if (std::erase_if(site.watchers, is_gone) > 0 && site.watchers.empty()) site.array_words().is_watched = false;
}

void Watchers::send_stale(const ArraySite& site, const Watcher& watcher) {
  context_.fence.send_invalidation(watcher.domain, FaceNews{site.id, watcher.face, FaceNews::stale});
}

void Watchers::on(Peer from, const message::Watch& watch) {
  ArraySite* site = from.domain == context_.domain ? nullptr : sites_.find(watch.object, {});
  if (site == nullptr) return;
  const std::uint64_t bytes = site->geometry.checked_bytes(watch.slab);
  const auto is_this = [&](const Watcher& known) { return known.domain == from.domain && known.face == watch.face; };
  if (std::ranges::none_of(site->watchers, is_this)) {
    const Hull hull = watch.slab.hull();
    const Hull blocks{site->geometry.piece_at(hull.begin).block, site->geometry.piece_at(hull.end - 1).block + 1};
    site->watchers.push_back({from.domain, watch.face, watch.slab, blocks});
  }
  // A releasing rank has the opposite order, so either it sees this or the face has its writes.
  site->array_words().is_watched = true;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  const Unwatched pass{};
  site->copy_out(watch.slab,
                 context_.post.send({from.domain}, FaceNews{site->id, watch.face, FaceNews::answer, from}, bytes));
}

void Watchers::on(Peer from, const message::Unwatch& unwatch) {
  ArraySite* site = from.domain == context_.domain ? nullptr : sites_.find(unwatch.object, {});
  if (site == nullptr) return;
  remove_if(*site,
            [&](const Watcher& watcher) { return watcher.domain == from.domain && watcher.face == unwatch.face; });
}

void Watchers::publish(ArraySite& site, const message::Dirty& dirty) {
  std::uint64_t room = dirty.push ? 2 * message::Watch::most_bytes : 0;
  remove_if(site, [&](const Watcher& watcher) {
    const auto touches = [&](BlockSpan span) { return watcher.blocks.overlaps({span.first, span.end()}); };
    if (std::ranges::none_of(dirty.blocks, touches)) return false;
    const std::uint64_t bytes = watcher.slab.count() * site.type.size;
    if (bytes > room) {
      send_stale(site, watcher);
      return true;
    }
    room -= bytes;
    const Unwatched pass{};
    site.copy_out(watcher.slab, context_.fence.send_invalidation(
                                    watcher.domain, FaceNews{site.id, watcher.face, FaceNews::push}, bytes));
    return false;
  });
}

void Watchers::outdate(ArraySite& site, Hull written, int spared) {
  remove_if(site, [&](const Watcher& watcher) {
    const bool is_stale = watcher.domain != spared && watcher.slab.hull().overlaps(written);
    if (is_stale) send_stale(site, watcher);
    return is_stale;
  });
}

}  // namespace plenum::dsm
