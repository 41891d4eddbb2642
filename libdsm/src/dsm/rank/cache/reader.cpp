#include "dsm/rank/cache/reader.hpp"

#include "dsm/rank/cache/paged_read.hpp"
#include "dsm/rank/cache/pins.hpp"
#include "dsm/rank/region/exact_reads.hpp"

namespace plenum::dsm {
namespace {

/// Calls visit(run, values) for the runs of storage that make up a box, with their places in `out`.
template <class F>
void for_each_stretch(const Region& region, const Bounds& box, const Destination& out, F visit) {
  const std::size_t size = region.type().size;
  region.for_each_part(box, [&](const Bounds& part, const Slab& slab, int) {
    std::byte* first = out.moved(box.begin, part.begin, size).data;
    for_each_row(slab.extents, out.strides, slab.strides,
                 [&](std::uint64_t to, std::uint64_t from, std::uint64_t count) {
                   visit(Run{slab.offset + from, count}, first + to * size);
                 });
  });
}

}  // namespace

/// A read that would flush the cache goes around it.
bool Reader::has_room_for(std::uint64_t blocks) const {
  return blocks * region_.geometry().largest_block_bytes() <= region_.session().cache_bytes() / 2;
}

/// In a large job, a little that all may be reading comes through the relays, so that it cannot swamp its home.
bool Reader::would_borrow(int home, std::uint64_t blocks) const {
  const Session& session = region_.session();
  return blocks * region_.geometry().largest_block_bytes() <= message::most_borrowed_bytes &&
         region_.geometry().source_for(session.self().domain, home, session.job().fan_out) != home;
}

/// Reads the part if all its copies are valid and stay so, and then counts no blocks.
Reader::Census Reader::read_valid_copies(const Part& part) const {
  const std::uint64_t changes = region_.array_words().changes.load(std::memory_order_acquire);
  Census census;
  region_.for_each_span(part.box, part.slab, [&](BlockSpan span) {
    census.blocks += span.count;
    for (std::uint64_t block = span.first; block < span.end(); ++block) {
      const std::uint64_t seen = region_.word(block).load(std::memory_order_acquire);
      if ((seen & copy_word::valid) == 0) {
        ++census.missing;
        census.paid_for += is_paid_for(seen) ? 1 : 0;
      } else if ((seen & copy_word::referenced) == 0) {
        region_.word(block) |= copy_word::referenced;
      }
    }
  });
  if (census.missing > 0) return census;
  copy_box(region_.type(), part.slab.extents, part.out, region_.elements().in(part.slab));
  std::atomic_thread_fence(std::memory_order_acquire);
  return region_.array_words().changes.load(std::memory_order_relaxed) == changes ? Census{} : census;
}

/// One element is better off in a copy, which needs no call. So is most of a share, which the domain's other ranks
/// probably want too.
bool Reader::could_be_face(const Part& part, const Census& census) const {
  const std::uint64_t count = part.slab.count(), bytes = count * region_.type().size;
  const bool is_dense = 2 * bytes > census.blocks * region_.geometry().largest_block_bytes();
  // Work whose writes are diverted may fall to another rank next time.
  return !region_.session().detour().is_on() && count > 1 && bytes <= message::Watch::most_bytes &&
         !(is_dense && 2 * count * region_.descriptor().group_size() > region_.size());
}

Reader::Way Reader::choose_way(const Part& part, bool may_copy, TracedAccess& access) {
  if (halos_.read(part.slab, part.out)) return Way::done;
  const Census census = read_valid_copies(part);
  if (census.blocks == 0) return Way::done;
  if (census.missing == 0) return Way::copies;
  if (!may_copy) return Way::exact;
  const bool fits = has_room_for(census.blocks);
  if (fits && would_borrow(part.home, census.missing)) return Way::copies;
  if (could_be_face(part, census)) {
    const Halos::Miss miss = halos_.read_if_repeated(part.slab, part.home, part.out, access);
    if (miss != Halos::Miss::other) return miss == Halos::Miss::read ? Way::done : Way::exact;
  }
  if (!fits) return Way::exact;

  const std::uint64_t bytes = part.slab.count() * region_.type().size,
                      block_bytes = region_.geometry().largest_block_bytes();
  if (2 * census.paid_for > census.missing || 2 * census.missing * block_bytes <= bytes) return Way::copies;
  if (part.slab.count() == 1) {  // a loop over the elements comes from the block before
    const std::uint64_t block = region_.geometry().piece_at(part.slab.offset).block;
    const bool follows = block > 0 && region_.geometry().piece_at(part.slab.offset).begin == part.slab.offset;
    if (follows && region_.geometry().home_of(block - 1) == part.home &&
        (region_.word(block - 1) & copy_word::valid) != 0)
      return Way::copies;
  }
  const std::uint64_t rent = tariff_.rent_of(bytes, census.blocks, block_bytes);
  region_.for_each_span(part.box, part.slab, [&](BlockSpan span) {
    for (std::uint64_t block = span.first; block < span.end(); ++block) pay(region_.word(block), rent);
  });
  return Way::exact;
}

bool Reader::read_kept(const Bounds& box, const Destination& out, TracedAccess& access) {
  KeptPages* kept = PagedRead::pages_for(region_);
  if (kept == nullptr) return false;
  PagedRead read(region_, *kept);
  for_each_stretch(region_, box, out, [&](Run run, std::byte*) { read.want(run); });
  if (!read.fetch(access)) return false;
  for_each_stretch(region_, box, out, [&](Run run, std::byte* values) { read.copy(run, values); });
  return true;
}

bool Reader::read_kept(const std::vector<Miss>& misses, TracedAccess& access) {
  KeptPages* kept = PagedRead::pages_for(region_);
  if (kept == nullptr) return false;
  PagedRead read(region_, *kept);
  for (const Miss& miss : misses) read.want({miss.offset, 1});
  if (!read.fetch(access)) return false;
  for (const Miss& miss : misses) read.copy({miss.offset, 1}, miss.out);
  return true;
}

void Reader::read_committed(const Bounds& box, const Destination& out, TracedAccess& access, bool may_copy) {
  if (!region_.is_member() && read_kept(box, out, access)) return;
  // First, since a view that closes tells of its stores before it is counted out.
  const bool must_copy = views_storing_to_copies > 0;
  const detail::Type& type = region_.type();
  ExactReads<Slab> exact(region_.session().line(), region_.descriptor());
  boost::container::small_vector<Part, 2> from_copies;
  std::vector<BlockSpan> spans;
  std::uint64_t blocks = 0, exact_bytes = 0;
  region_.for_each_part(box, [&](const Bounds& within, const Slab& slab, int home) {
    const Part part{within, slab, home, out.moved(box.begin, within.begin, type.size)};
    region_.settle(slab.hull());
    if (region_.is_at_home(home)) return copy_box(type, slab.extents, part.out, region_.elements().in(slab));
    const Way way = must_copy             ? Way::copies
                    : region_.is_member() ? choose_way(part, may_copy && has_room_for(blocks), access)
                                          : Way::exact;
    if (way == Way::copies) {
      from_copies.push_back(part);
      region_.for_each_span(within, slab, [&](BlockSpan span) { blocks += spans.emplace_back(span).count; });
    } else if (way == Way::exact) {
      access.reaches(home);
      access.waits();
      exact.add(home, slab, part.out);
      exact_bytes += slab.count() * type.size;
    }
  });
  if (from_copies.empty()) {
    if (exact_bytes == 0) return;
    Link& link = region_.session().link();
    const Clock::time_point asked = link.now();
    exact.finish();
    return tariff_.note_answer(exact_bytes, link.now() - asked);
  }
  exact.start();
  {
    const Pins pins(region_, std::move(spans));
    pins.open(message::Open::read, access);
    for (const Part& part : from_copies) copy_box(type, part.slab.extents, part.out, region_.elements().in(part.slab));
  }
  exact.finish();
}

void Reader::read_box(const Bounds& box, const Destination& out, TracedAccess& access, bool may_copy) {
  read_committed(box, out, access, may_copy);
  if (!region_.is_shadowed()) return;
  for_each_stretch(region_, box, out, [this](Run run, std::byte* values) { region_.overlay(run, values); });
}

/// Reads from a copy if it is valid and stays so.
bool Reader::read_copy(std::uint64_t block, std::uint64_t offset, std::byte* out) const {
  BlockWord& word = region_.word(block);
  const std::uint64_t seen = word.load(std::memory_order_acquire);
  if ((seen & copy_word::valid) == 0) return false;
  copy_element(out, region_.element(offset), region_.type().size);
  std::atomic_thread_fence(std::memory_order_acquire);
  if (word.load(std::memory_order_relaxed) >> 32 != seen >> 32) return false;
  if ((seen & copy_word::referenced) == 0) word |= copy_word::referenced;
  return true;
}

/// The stamp is read first, so that whatever spoils a later check spoils the hint too.
bool Reader::read_in_place(std::uint64_t offset, std::byte* out, bool may_hint) {
  const std::uint32_t stamp = region_.is_whole() ? 0 : region_.fast().stamp();
  if (region_.is_shadowed()) return false;
  if (region_.is_whole()) {
    copy_element(out, region_.element(offset), region_.type().size);
    if (!may_hint || region_.fast().loadable.load(std::memory_order_relaxed) != 0) return true;
    const std::scoped_lock lock(region_.session().latch());
    if (may_skip_calls()) region_.fast().loadable.store(region_.size(), std::memory_order_relaxed);
    return true;
  }
  const Geometry::Piece piece = region_.geometry().piece_at(offset);
  if (region_.is_at_home(region_.geometry().home_of(piece.block))) {
    copy_element(out, region_.element(offset), region_.type().size);
  } else {
    region_.settle({piece.begin, piece.end});
    if (!read_copy(piece.block, offset, out)) return false;
  }
  if (may_hint && may_skip_calls()) hints_.note(stamp, piece, offset);
  return true;
}

void Reader::read_element(const Coordinates& index, std::uint64_t offset, std::byte* out, bool may_hint,
                          TracedAccess& access) {
  if (!region_.is_member() || !read_in_place(offset, out, may_hint)) read_box(box_at(index), {out, {}}, access);
}

/// In order. The others pay rent.
std::vector<std::uint64_t> Reader::blocks_to_copy(const std::vector<Miss>& misses, bool must_copy) const {
  std::vector<std::uint64_t> blocks;
  if (!region_.is_member()) return blocks;
  const Geometry& geometry = region_.geometry();
  const std::uint64_t rent =
      tariff_.rent_of(misses.size() * region_.type().size, misses.size(), geometry.largest_block_bytes());
  // The least rent is eight times an element's bytes. Where a copy has gone stale before, only one in eight pays it.
  std::uint64_t turn = region_.session().meetings.load(std::memory_order_relaxed);
  const auto is_excused = [&](std::uint64_t block) {
    return rent == copy_word::rent_step && (region_.word(block) & copy_word::resident) != 0 && ++turn % 8 != 0;
  };
  for (const Miss& miss : misses) {
    if (must_copy || is_paid_for(region_.word(miss.block).load(std::memory_order_relaxed)) ||
        would_borrow(geometry.home_of(miss.block), misses.size())) {
      if (blocks.empty() || blocks.back() != miss.block) blocks.push_back(miss.block);
    } else if (!is_excused(miss.block)) {
      pay(region_.word(miss.block), rent);
    }
  }
  std::ranges::sort(blocks);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  if (!must_copy && !has_room_for(blocks.size())) blocks.clear();
  return blocks;
}

void Reader::read_misses(const std::vector<Miss>& misses, bool must_copy, TracedAccess& access) {
  if (!region_.is_member() && read_kept(misses, access)) return;
  const std::vector<std::uint64_t> blocks = blocks_to_copy(misses, must_copy);
  std::vector<BlockSpan> spans;
  for (const std::uint64_t block : blocks) add_block(spans, block);
  const Pins pins(region_, std::move(spans));
  if (!pins.empty()) pins.open(message::Open::read, access);
  ExactReads<std::uint64_t> exact(region_.session().line(), region_.descriptor());
  for (const Miss& miss : misses) {
    if (std::ranges::binary_search(blocks, miss.block)) {
      copy_element(miss.out, region_.element(miss.offset), region_.type().size);
      continue;
    }
    const int home = region_.geometry().home_of(miss.block);
    access.reaches(home);
    access.waits();
    exact.add(home, miss.offset, miss.out);
  }
  exact.finish();
}

void Reader::gather(const std::size_t* indices, std::size_t count, std::byte* out, TracedAccess& access) {
  const std::size_t size = region_.type().size, dimensions = region_.descriptor().spec.dimensions;
  const std::byte* const base = region_.element(0);
  const bool must_copy = views_storing_to_copies > 0;
  region_.settle(Hull::everything());
  std::vector<Miss> misses;
  const Geometry* const cut = region_.is_whole() ? nullptr : &region_.geometry();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t offset = dimensions == 1 ? indices[i] : region_.offset_of(indices + i * dimensions);
    const std::uint64_t block = cut == nullptr ? 0 : cut->piece_at(offset).block;
    if (cut == nullptr || region_.is_at_home(cut->home_of(block))) {
      copy_element(out + i * size, base + offset * size, size);
    } else if (!region_.is_member() || !read_copy(block, offset, out + i * size)) {
      misses.push_back({block, offset, out + i * size});
    }
  }
  if (!misses.empty()) read_misses(misses, must_copy, access);
  if (!region_.is_shadowed()) return;
  for (std::size_t i = 0; i < count; ++i)
    region_.overlay({region_.offset_of(indices + i * dimensions), 1}, out + i * size);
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
      pay(region_.word(block), copy_word::price);  // or a read that came before the server would go around the copy
    }
  }
  if (!request.blocks.empty()) region_.session().line().notify(request);
}

}  // namespace plenum::dsm
