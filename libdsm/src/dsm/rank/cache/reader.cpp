#include "dsm/rank/cache/reader.hpp"

#include "dsm/rank/cache/pins.hpp"
#include "dsm/rank/region/exact_reads.hpp"

#include <set>

namespace plenum::dsm {
namespace {

/// A copy whose size the compiler knows is several times faster.
void copy_element(std::byte* to, const std::byte* from, std::size_t size) {
  switch (size) {
    case 4: std::memcpy(to, from, 4); break;
    case 8: std::memcpy(to, from, 8); break;
    default: std::memcpy(to, from, size);
  }
}

}  // namespace

/// A read that would flush the cache goes around it.
bool Reader::worth_copying(std::uint64_t blocks) const {
  return region_.is_member() &&
         blocks * region_.geometry().largest_block_bytes() <= region_.session().cache_bytes() / 2;
}

/// Reads from a copy if it is valid and stays so.
bool Reader::read_copy(std::uint64_t block, Run run, std::byte* out) const {
  BlockWord& word = region_.word(block);
  const std::uint64_t seen = word.load(std::memory_order_acquire);
  if ((seen & copy_word::valid) == 0) return false;
  copy_element(out, region_.element(run.offset), run.count * region_.type().size);
  std::atomic_thread_fence(std::memory_order_acquire);
  if (word.load(std::memory_order_relaxed) >> 32 != seen >> 32) return false;
  if ((seen & copy_word::referenced) == 0) word |= copy_word::referenced;
  return true;
}

void Reader::read_exactly(detail::FunctionRef<void(detail::FunctionRef<void(Run, std::byte*)>)> runs,
                          TracedAccess& access) {
  const Geometry& geometry = region_.geometry();
  const std::size_t size = region_.type().size;
  ExactReads reads(region_.session().line(), region_.descriptor().id, size);
  runs([&](Run run, std::byte* out) {
    geometry.for_each_piece(run.offset, run.count, [&](std::uint64_t block, std::uint64_t offset, std::uint64_t count) {
      const int home = geometry.home_of(block);
      std::byte* place = out + (offset - run.offset) * size;
      if (region_.is_at_home(home)) {
        std::memcpy(place, region_.element(offset), count * size);
      } else if (!region_.is_member() || !read_copy(block, {offset, count}, place)) {
        access.reaches(home);
        access.waits();
        reads.add(home, {offset, count}, place);
      }
    });
  });
  reads.finish();
}

void Reader::read_box(const Bounds& box, std::byte* out, TracedAccess& access, bool may_copy) {
  const std::size_t size = region_.type().size;
  const auto for_each_place = [&](auto visit) {
    std::byte* place = out;
    for_each_run(region_.shape(), box, [&](std::uint64_t offset, std::uint64_t count) {
      visit(Run{offset, count}, place);
      place += count * size;
    });
  };
  // First, since a view that closes tells of its stores before it is counted out.
  const bool must_copy = views_storing_to_copies > 0;
  region_.settle(hull_of(region_.shape(), box));
  std::vector<BlockSpan> foreign = foreign_blocks(region_, box);
  std::uint64_t blocks = 0;
  for (const BlockSpan& span : foreign) blocks += span.count;
  if (region_.is_whole() || must_copy || (may_copy && worth_copying(blocks))) {
    const Pins pins(region_, std::move(foreign));
    if (!pins.empty()) pins.open(message::Open::read, access);
    for_each_place(
        [&](Run run, std::byte* place) { std::memcpy(place, region_.element(run.offset), run.count * size); });
  } else {
    read_exactly(for_each_place, access);
  }
  if (region_.is_shadowed()) for_each_place([&](Run run, std::byte* place) { region_.overlay(run, place); });
}

/// The stamp is read first, so that whatever spoils a later check spoils the hint too.
bool Reader::read_in_place(std::uint64_t offset, std::byte* out, bool may_hint) {
  const std::uint32_t stamp = region_.is_whole() ? 0 : region_.fast().stamp();
  if (region_.is_shadowed()) return false;
  if (region_.is_whole()) {
    copy_element(out, region_.element(offset), region_.type().size);
    if (!may_hint) return true;
    const std::scoped_lock lock(region_.session().latch());
    if (may_skip_calls()) region_.fast().loadable.store(volume({.end = region_.shape()}), std::memory_order_relaxed);
    return true;
  }
  const Geometry::Piece piece = region_.geometry().piece_at(offset);
  if (region_.is_at_home(region_.geometry().home_of(piece.block))) {
    copy_element(out, region_.element(offset), region_.type().size);
  } else {
    region_.settle({piece.begin, piece.end});
    if (!read_copy(piece.block, {offset, 1}, out)) return false;
  }
  if (may_hint && may_skip_calls()) hints_.note(stamp, piece, offset);
  return true;
}

void Reader::read_element(const Coordinates& index, std::uint64_t offset, std::byte* out, bool may_hint,
                          TracedAccess& access) {
  if (!region_.is_member() || !read_in_place(offset, out, may_hint)) read_box(box_at(index), out, access);
}

/// Fetches the blocks if they are few, or if much of each is wanted. Otherwise only the elements travel.
void Reader::read_misses(const std::vector<Miss>& misses, bool must_copy, TracedAccess& access) {
  const std::size_t size = region_.type().size, few = must_copy ? misses.size() : 16 + misses.size() / 64;
  std::set<std::uint64_t> blocks;
  for (auto miss = misses.begin(); miss != misses.end() && blocks.size() <= few; ++miss) blocks.insert(miss->block);
  if (must_copy || (blocks.size() <= few && worth_copying(blocks.size()))) {
    std::vector<BlockSpan> spans;
    for (const std::uint64_t block : blocks) add_block(spans, block);
    const Pins pins(region_, std::move(spans));
    pins.open(message::Open::read, access);
    for (const Miss& miss : misses) copy_element(miss.out, region_.element(miss.offset), size);
    return;
  }
  const Geometry& geometry = region_.geometry();
  access.reaches(geometry.home_of(misses.front().block));
  access.waits();
  ExactReads reads(region_.session().line(), region_.descriptor().id, size);
  for (const Miss& miss : misses) reads.add(geometry.home_of(miss.block), {miss.offset, 1}, miss.out);
  reads.finish();
}

void Reader::gather(const std::size_t* indices, std::size_t count, Hull hull, std::byte* out, TracedAccess& access) {
  const detail::ArraySpec spec = region_.descriptor().spec;
  const std::size_t size = spec.type.size;
  const std::byte* const base = region_.element(0);
  const bool must_copy = views_storing_to_copies > 0;
  region_.settle(hull);
  std::vector<Miss> misses;
  const Geometry* const cut = region_.is_whole() ? nullptr : &region_.geometry();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t offset = offset_of(spec, indices + i * spec.dimensions);
    const std::uint64_t block = cut == nullptr ? 0 : cut->piece_at(offset).block;
    if (cut == nullptr || region_.is_at_home(cut->home_of(block))) {
      copy_element(out + i * size, base + offset * size, size);
    } else if (!region_.is_member() || !read_copy(block, {offset, 1}, out + i * size)) {
      misses.push_back({block, offset, out + i * size});
    }
  }
  if (!misses.empty()) read_misses(misses, must_copy, access);
  if (!region_.is_shadowed()) return;
  for (std::size_t i = 0; i < count; ++i)
    region_.overlay({offset_of(spec, indices + i * spec.dimensions), 1}, out + i * size);
}

void Reader::prefetch(const Bounds& box) {
  if (!region_.is_member() || region_.is_whole()) return;
  // More than this would evict its own beginning.
  std::uint64_t room =
      std::max<std::uint64_t>(1, region_.session().cache_bytes() / 2 / region_.geometry().largest_block_bytes());
  message::Open request{region_.descriptor().id, message::Open::prefetch, {}};
  for (const BlockSpan& span : foreign_blocks(region_, box)) {
    for (std::uint64_t block = span.first; block < span.end() && room > 0; ++block, --room) {
      if ((region_.word(block) & copy_word::valid) == 0) add_block(request.blocks, block);
    }
  }
  if (!request.blocks.empty()) region_.session().line().notify(request);
}

}  // namespace plenum::dsm
