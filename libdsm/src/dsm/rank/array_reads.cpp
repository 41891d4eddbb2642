#include "dsm/rank/array_client.hpp"
#include "dsm/rank/exact_reads.hpp"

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

std::vector<BlockSpan> ArrayClient::foreign_blocks(const Bounds& box) const {
  std::vector<BlockSpan> spans;
  if (is_whole_) return spans;
  geometry().for_each_span(box, [&](BlockSpan span, int home) {
    if (!is_at_home(home)) spans.push_back(span);
  });
  return spans;
}

/// A read that would flush the cache goes around it, unless an open view may hold newer values than the homes.
bool ArrayClient::worth_copying(std::uint64_t blocks) const {
  if (is_whole_) return true;  // there is nothing to copy
  return is_member() &&
         (writable_views_ > 0 || blocks * geometry().largest_block_bytes() <= session_.cache_bytes() / 2);
}

/// Reads from a copy if it is valid and stays so, and returns its version.
std::optional<std::uint64_t> ArrayClient::read_copy(std::uint64_t block, Run run, std::byte* out) const {
  BlockWord& word = words_[block];
  const std::uint64_t seen = word.load(std::memory_order_acquire);
  if ((seen & copy_word::valid) == 0) return std::nullopt;
  copy_element(out, element(run.offset), run.count * type.size);
  std::atomic_thread_fence(std::memory_order_acquire);
  if (word.load(std::memory_order_relaxed) >> 32 != seen >> 32) return std::nullopt;
  if ((seen & copy_word::referenced) == 0) word |= copy_word::referenced;
  return seen >> 32;
}

void ArrayClient::read_exactly(detail::FunctionRef<void(detail::FunctionRef<void(Run, std::byte*)>)> runs,
                               TracedAccess& access) {
  ExactReads reads(session_, descriptor_.id, type.size);
  runs([&](Run run, std::byte* out) {
    geometry().for_each_piece(run.offset, run.count,
                              [&](std::uint64_t block, std::uint64_t offset, std::uint64_t count) {
                                const int home = geometry().home_of(block);
                                std::byte* place = out + (offset - run.offset) * type.size;
                                if (is_at_home(home)) {
                                  std::memcpy(place, element(offset), count * type.size);
                                } else if (!is_member() || !read_copy(block, {offset, count}, place)) {
                                  access.reaches(home);
                                  access.waits();
                                  reads.add(home, {offset, count}, place);
                                }
                              });
  });
  reads.finish();
}

void ArrayClient::read_box(const Bounds& box, Hull hull, std::byte* out, TracedAccess& access, bool may_copy) {
  const auto for_each_place = [&](auto visit) {
    std::byte* place = out;
    for_each_run(shape, box, [&](std::uint64_t offset, std::uint64_t count) {
      visit(Run{offset, count}, place);
      place += count * type.size;
    });
  };
  settle(hull);
  std::vector<BlockSpan> foreign = foreign_blocks(box);
  std::uint64_t blocks = 0;
  for (const BlockSpan& span : foreign) blocks += span.count;
  if (may_copy && worth_copying(blocks)) {
    const Pins pins(*this, std::move(foreign));
    if (!pins.empty()) pins.open(message::Open::read, access);
    for_each_place([&](Run run, std::byte* place) { std::memcpy(place, element(run.offset), run.count * type.size); });
  } else {
    read_exactly(for_each_place, access);
  }
  if (is_shadowed())
    for_each_place([&](Run run, std::byte* place) { session_.diversion()->overlay(descriptor_.id, run, place); });
}

void ArrayClient::get(const Bounds& box, void* out, std::size_t count) {
  const Hull hull = checked_hull(box);
  check_span(box, count);
  TracedAccess access = traced();
  before_access(box);
  read_box(box, hull, static_cast<std::byte*>(out), access);
  record(access, trace::Kind::get, hull, count);
}

void ArrayClient::get(const Coordinates& index, void* destination) {
  const std::uint64_t offset = checked_offset(index.data());
  auto* out = static_cast<std::byte*>(destination);
  TracedAccess access = traced();
  before_access(box_at(index));
  const Geometry::Piece piece = piece_at(offset);
  std::optional<std::uint64_t> hit;
  const BlockWord* word = &never_changes_;
  if (is_member() && !is_shadowed()) {
    if (is_whole_ || is_at_home(geometry().home_of(piece.block))) {
      copy_element(out, element(offset), type.size);
      hit = 0;
    } else {
      settle({piece.begin, piece.end});
      hit = read_copy(piece.block, {offset, 1}, out);
      word = &words_[piece.block];
    }
  }
  if (!hit) {
    read_box(box_at(index), {offset, offset + 1}, out, access);
  } else if (!session_.recorder.may_want(trace::Kind::get, handle_) &&
             (!blockwise_ || blockwise_->private_views.empty())) {
    readable = {piece.begin, piece.end - piece.begin};
    guard = word;
    version = *hit;
    return;
  }
  record(access, trace::Kind::get, {offset, offset + 1}, 1);
}

/// Fetches the blocks if they are few, or if much of each is wanted. Otherwise only the elements travel.
void ArrayClient::read_misses(const std::vector<Miss>& misses, TracedAccess& access) {
  const std::size_t few = writable_views_ > 0 ? misses.size() : 16 + misses.size() / 64;
  std::set<std::uint64_t> blocks;
  for (auto miss = misses.begin(); miss != misses.end() && blocks.size() <= few; ++miss) blocks.insert(miss->block);
  if (blocks.size() <= few && worth_copying(blocks.size())) {
    std::vector<BlockSpan> spans;
    for (const std::uint64_t block : blocks) add_block(spans, block);
    const Pins pins(*this, std::move(spans));
    pins.open(message::Open::read, access);
    for (const Miss& miss : misses) copy_element(miss.out, element(miss.offset), type.size);
    return;
  }
  access.reaches(geometry().home_of(misses.front().block));
  access.waits();
  ExactReads reads(session_, descriptor_.id, type.size);
  for (const Miss& miss : misses) reads.add(geometry().home_of(miss.block), {miss.offset, 1}, miss.out);
  reads.finish();
}

void ArrayClient::gather(const std::size_t* indices, std::size_t index_count, void* destination, std::size_t count) {
  const Hull hull = checked_hull(indices, index_count, count);
  auto* out = static_cast<std::byte*>(destination);
  const std::size_t size = type.size;
  TracedAccess access = traced();
  before_access({.end = shape});
  settle(hull);
  std::vector<Miss> misses;
  const Geometry* const cut = is_whole_ ? nullptr : &geometry();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t offset = offset_of(indices + i * dimensions);
    const std::uint64_t block = cut == nullptr ? 0 : cut->piece_at(offset).block;
    if (cut == nullptr || is_at_home(cut->home_of(block))) {
      copy_element(out + i * size, element(offset), size);
    } else if (!is_member() || !read_copy(block, {offset, 1}, out + i * size)) {
      misses.push_back({block, offset, out + i * size});
    }
  }
  if (!misses.empty()) read_misses(misses, access);
  if (is_shadowed()) {
    for (std::size_t i = 0; i < count; ++i)
      session_.diversion()->overlay(descriptor_.id, {offset_of(indices + i * dimensions), 1}, out + i * size);
  }
  record(access, trace::Kind::gather, hull, count);
}

void ArrayClient::prefetch(const Bounds& box) {
  checked_hull(box);
  if (!is_member() || is_whole_) return;
  // More than this would evict its own beginning.
  std::uint64_t room = std::max<std::uint64_t>(1, session_.cache_bytes() / 2 / geometry().largest_block_bytes());
  message::Open request{descriptor_.id, message::Open::prefetch, {}};
  for (const BlockSpan& span : foreign_blocks(box)) {
    for (std::uint64_t block = span.first; block < span.end() && room > 0; ++block, --room) {
      if ((words_[block] & copy_word::valid) == 0) add_block(request.blocks, block);
    }
  }
  if (!request.blocks.empty()) session_.notify(request);
}

}  // namespace plenum::dsm
