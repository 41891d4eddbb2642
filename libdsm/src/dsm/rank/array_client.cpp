#include "dsm/rank/array_client.hpp"

#include "dsm/array/storage.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm {

ArrayClient::ArrayClient(const Attachment& attachment)
    : ObjectClient(attachment), is_whole_(is_member() && descriptor_.in_one_domain()) {
  type = descriptor_.spec.type;
  dimensions = descriptor_.spec.dimensions;
  shape = descriptor_.spec.shape;
  guard = &never_changes_;
  if (!is_member()) return;
  Segment& segment = session_.link().segment();
  const ArrayStorage storage(descriptor_, Geometry(descriptor_), segment.page_bytes());
  memory_ = segment.map(attachment.offset, storage.bytes);
  words_ = reinterpret_cast<BlockWord*>(memory_.get());
  base = memory_.get() + storage.data_offset;
}

ArrayClient::~ArrayClient() {
  if (!unpublished_.is_listed() || !session_.is_open()) return;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  publish(false);
}

Range ArrayClient::local_range() const {
  if (!is_member()) return {0, 0};
  const EvenSplit shares(shape[0], descriptor_.group_size());
  return {shares.begin(group_rank_), shares.begin(group_rank_ + 1)};
}

void ArrayClient::refuse_index(const std::size_t* index) const {
  Coordinates point{};
  std::copy_n(index, dimensions, point.begin());
  misuse(
      fmt::format("index {} is out of bounds for shape {}", describe(point, dimensions), describe(shape, dimensions)));
}

ArrayClient::Hull ArrayClient::checked_hull(const Bounds& box) const {
  check_open();
  Coordinates last{};
  for (std::size_t d = 0; d < dimensions; ++d) {
    if (box.begin[d] > box.end[d] || box.end[d] > shape[d]) [[unlikely]] {
      const bool reversed = static_cast<std::int64_t>(box.begin[d]) > static_cast<std::int64_t>(box.end[d]);
      misuse(fmt::format("the box from {} up to {} {}", describe(box.begin, dimensions), describe(box.end, dimensions),
                         reversed ? "ends before it begins; a Range is {begin, end}, not {begin, count}"
                                  : "is out of bounds for shape " + describe(shape, dimensions)));
    }
    last[d] = box.end[d] - 1;
  }
  if (volume(box) == 0) return {};
  return {offset_in(shape, box.begin), offset_in(shape, last) + 1};
}

ArrayClient::Hull ArrayClient::checked_hull(const std::size_t* indices, std::size_t index_count,
                                            std::size_t value_count) const {
  check_open();
  if (index_count != value_count) {
    misuse(
        fmt::format("there are {} indices, but the span has {} elements; make them equal", index_count, value_count));
  }
  Hull hull;
  if (dimensions == 1) {  // a loop that the compiler can vectorise
    std::uint64_t last = 0;
    for (std::size_t i = 0; i < index_count; ++i) {
      hull.begin = std::min(hull.begin, indices[i]);
      last = std::max(last, indices[i]);
    }
    if (index_count > 0) hull.end = checked_offset(&last) + 1;
  } else {
    for (std::size_t i = 0; i < index_count; ++i) hull.add(checked_offset(indices + i * dimensions), 1);
  }
  return hull;
}

void ArrayClient::check_span(const Bounds& box, std::size_t count) const {
  if (count == volume(box)) return;
  misuse(fmt::format("the box has {} elements, but the span has {}; make them equal", volume(box), count));
}

void ArrayClient::check_write(Action action) const {
  if (action != Action::put) {
    if (const char* problem = objection(type, action)) misuse(problem);
  }
  if (session_.diversion() != nullptr && session_.locked_since_diverted()) [[unlikely]] {
    misuse(fmt::format(
        "{}'s array writes take effect when it commits, so a mutex cannot guard them; use accumulate, an atomic or a "
        "Variable",
        session_.diversion()->name));
  }
}

ArrayClient::Pins::Pins(const ArrayClient& array, std::vector<BlockSpan> blocks)
    : array_(array), blocks_(std::move(blocks)) {
  for_each_block(blocks_, [&](std::uint64_t block) {
    BlockWord& word = array_.words_[block];
    if ((word.fetch_add(1) & copy_word::referenced) == 0) word |= copy_word::referenced;
  });
}

ArrayClient::Pins::~Pins() {
  for_each_block(blocks_, [&](std::uint64_t block) { --array_.words_[block]; });
}

void ArrayClient::Pins::open(message::Open::Purpose purpose, TracedAccess& access) const {
  message::Open request{array_.descriptor_.id, purpose, {}};
  for_each_block(blocks_, [&](std::uint64_t block) {
    if (purpose != message::Open::read || (array_.words_[block] & copy_word::valid) == 0)
      add_block(request.blocks, block);
  });
  if (request.blocks.empty()) return;
  std::uint64_t bytes = 0;
  for_each_block(blocks_, [&](std::uint64_t block) { bytes += array_.geometry().bytes_of(block); });
  if (const std::uint64_t spare = array_.session_.spare_memory(); bytes > spare) {
    throw ResourceError(
        fmt::format("rank {}: {}: the box needs {} MiB of copies at once, but the domain has {} MiB of memory left; "
                    "take it in parts",
                    array_.session_.self().rank, describe(array_.descriptor_), bytes >> 20, spare >> 20));
  }
  array_.session_.check_doom();  // or the server would open a view that no one closes
  access.reaches(array_.geometry().home_of(request.blocks.front().first));
  access.waits();
  array_.session_.call<message::Done>(request);
}

}  // namespace plenum::dsm
