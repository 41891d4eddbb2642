#include "dsm/server/cache.hpp"

namespace plenum::dsm {

/// Whether a home block or another resident copy has bytes on the page.
bool Cache::shares_page(const ArraySite& site, std::uint64_t page, std::uint64_t block) const {
  const std::uint64_t end =
      std::min(site.geometry.elements(), divide_up((page + 1) * page_ - site.storage.skew, site.type.size));
  for (std::uint64_t offset = page == 0 ? 0 : (page * page_ - site.storage.skew) / site.type.size; offset < end;) {
    const Geometry::Piece piece = site.geometry.piece_at(offset);
    if (piece.block != block &&
        (site.geometry.home_of(piece.block) == context_.domain ||
         (site.words[piece.block].load(std::memory_order_relaxed) & copy_word::resident) != 0)) {
      return true;
    }
    offset = piece.end;
  }
  return false;
}

/// Visits the pages that are needed for this block alone.
template <class F>
void Cache::for_each_own_page(const ArraySite& site, std::uint64_t block, F visit) const {
  std::uint64_t page = 0;
  for_each_run(site.geometry.shape(), site.geometry.box_of(block), [&](std::uint64_t offset, std::uint64_t count) {
    const std::uint64_t begin = site.storage.skew + offset * site.type.size, end = begin + count * site.type.size;
    for (page = std::max(page, begin / page_); page * page_ < end; ++page) {
      const bool covered = page * page_ >= begin && (page + 1) * page_ <= end;
      if (covered || !shares_page(site, page, block)) visit(page);
    }
  });
}

void Cache::admit(ArraySite& site, std::uint64_t block) {
  if ((site.words[block].fetch_or(copy_word::resident) & copy_word::resident) != 0) return;
  std::uint64_t bytes = 0;
  for_each_own_page(site, block, [&](std::uint64_t) { bytes += page_; });
  ++site.resident_blocks;
  site.resident_bytes += bytes;
  bytes_ += bytes;
  ++admitted_;
  clock_.push_back({site.id, block});
  if (bytes > 0) context_.recorder.instant(trace::Kind::copy_alloc, site.handle, {.bytes = bytes});
}

void Cache::evict(ArraySite& site, std::uint64_t block, Hole& hole) {
  std::uint64_t bytes = 0;
  for_each_own_page(site, block, [&](std::uint64_t page) {
    const std::uint64_t offset = site.memory.offset() + site.storage.data_offset - site.storage.skew + page * page_;
    if (offset != hole.offset + hole.size) {
      if (hole.size > 0) context_.heap.segment().discard(hole.offset, hole.size);
      hole = {offset, 0};
    }
    hole.size += page_;
    bytes += page_;
  });
  --site.resident_blocks;
  site.resident_bytes -= bytes;
  bytes_ -= bytes;
  record_copy(context_, trace::Kind::copy_evict, site, block, site.geometry.home_of(block));
  if (bytes > 0) context_.recorder.instant(trace::Kind::copy_free, site.handle, {.bytes = bytes});
}

void Cache::trim() {
  // Passing over pinned blocks is paid for by admissions, so that a huge open view does not make each trim slow.
  std::uint64_t patience = 8 * std::exchange(admitted_, 0);
  const std::uint64_t whole = cache_limit(context_.limits.cache, context_.board.spare_memory);
  const std::uint64_t limit = whole - std::min(whole, context_.face_bytes);
  if (limit < std::exchange(limit_, limit)) patience += 2 * clock_.size();
  if (bytes_ <= limit) return;
  // Going a little further lets one call to the system free many pages.
  const std::uint64_t goal = limit - std::min<std::uint64_t>(limit / 8, 1 << 20);
  Hole hole;
  for (std::size_t steps = 2 * clock_.size(); steps > 0 && bytes_ > goal && patience > 0; --steps) {
    const Entry entry = clock_.front();
    clock_.pop_front();
    ArraySite* site = sites_.find(entry.object);
    if (site == nullptr) {
      --orphans_;
      continue;
    }
    BlockWord& word = site->words[entry.block];
    std::uint64_t seen = word.load();
    const std::uint64_t gone = (seen & ~(copy_word::valid | copy_word::resident)) + copy_word::version_step;
    if ((seen & copy_word::pins) != 0) {
      --patience;
    } else if ((seen & copy_word::referenced) != 0) {
      word &= ~copy_word::referenced;
      site->announce_change();
    } else if (word.compare_exchange_strong(seen, gone)) {
      site->announce_change();
      evict(*site, entry.block, hole);
      continue;
    }
    clock_.push_back(entry);
  }
  if (hole.size > 0) context_.heap.segment().discard(hole.offset, hole.size);
}

void Cache::forget(const ArraySite& site) {
  if (site.resident_bytes > 0) {
    context_.recorder.instant(trace::Kind::copy_free, site.handle, {.bytes = site.resident_bytes});
  }
  bytes_ -= site.resident_bytes;
  orphans_ += site.resident_blocks;
  if (2 * orphans_ <= clock_.size()) return;
  std::erase_if(
      clock_, [&](const Entry& entry) { return entry.object == site.id || sites_.find_used(entry.object) == nullptr; });
  orphans_ = 0;
}

}  // namespace plenum::dsm
