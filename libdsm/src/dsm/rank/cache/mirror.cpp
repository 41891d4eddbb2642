#include "dsm/rank/cache/mirror.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <sys/mman.h>

namespace plenum::dsm {

Hull Mirror::pages_of(Hull elements) const {
  const std::uint64_t page = region_.session().link().segment().page_bytes(), skew = region_.segment_offset() % page;
  const std::size_t size = region_.type().size;
  return {(skew + elements.begin * size) / page * page, round_up(skew + elements.end * size, page)};
}

std::byte* Mirror::enter() {
  Segment& segment = region_.session().link().segment();
  const std::uint64_t skew = region_.segment_offset() % segment.page_bytes();
  const std::scoped_lock lock(latch_);
  if (!memory_) memory_ = segment.map_privately(region_.segment_offset() - skew, pages_of({0, region_.size()}).end);
  ++users_;
  return memory_.get() + skew;
}

void Mirror::leave() {
  const std::scoped_lock lock(latch_);
  if (--users_ > 0 || detached_.end == 0) return;
  madvise(memory_.get() + detached_.begin, detached_.end - detached_.begin, MADV_DONTNEED);
  detached_ = {};
}

void Mirror::detach(Hull elements) {
  const Hull pages = pages_of(elements);
  const std::scoped_lock lock(latch_);
  detached_.add(pages.begin, pages.end - pages.begin);
  if (pages.begin >= writable_.begin && pages.end <= writable_.end) return;
  Hull wider = writable_;
  wider.add(pages.begin, pages.end - pages.begin);
  if (mprotect(memory_.get() + wider.begin, wider.end - wider.begin, PROT_READ | PROT_WRITE) != 0) {
    throw ResourceError(
        fmt::format("rank {}: {}: there is no memory for an open view to show held-back writes; close it first",
                    region_.session().self().rank, describe(region_.descriptor())));
  }
  writable_ = wider;
}

bool Mirror::is_detached(Hull elements) {
  const Hull pages = pages_of(elements);
  const std::scoped_lock lock(latch_);
  return detached_.overlaps(pages);
}

}  // namespace plenum::dsm
