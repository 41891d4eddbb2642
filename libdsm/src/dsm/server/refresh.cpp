#include "dsm/server/refresh.hpp"

#include "dsm/array/ops.hpp"

namespace plenum::dsm {
namespace {

/// Where an element of the array comes among those of a box that holds it.
std::uint64_t position_in(const Bounds& box, const Coordinates& shape, std::uint64_t offset) {
  std::uint64_t position = 0, weight = 1;
  for (std::size_t d = 4; d-- > 0;) {
    position += (offset % shape[d] - box.begin[d]) * weight;
    weight *= box.end[d] - box.begin[d];
    offset /= shape[d];
  }
  return position;
}

}  // namespace

void refresh(const ArraySite& site, std::uint64_t block, Bytes& contents, Bytes unseen,
             const std::vector<OpenBox>& views) {
  const Coordinates& shape = site.geometry.shape();
  const std::size_t size = site.type.size;
  const Bounds box = site.geometry.box_of(block);
  Bytes fresh = contents.first(volume(box) * size);
  contents = contents.subspan(fresh.size());

  Buffer patched;
  if (!unseen.empty()) {
    patched.assign(fresh);
    for_each_op(unseen, size, [&](const WriteOp& op, const std::byte* values) {
      perform(site.type, op.action, patched.data() + position_in(box, shape, op.offset) * size, values, op.count);
    });
    fresh = patched;
  }

  std::vector<Run> kept;
  for (const OpenBox& view : views) {
    for_each_run(shape, intersection(box, view.box), [&](std::uint64_t offset, std::uint64_t count) {
      kept.push_back({offset, count});
    });
  }
  std::ranges::sort(kept, {}, &Run::offset);

  auto next_kept = kept.begin();
  for_each_run(shape, box, [&](std::uint64_t offset, std::uint64_t count) {
    const std::uint64_t end = offset + count;
    std::uint64_t at = offset;
    const auto copy_until = [&](std::uint64_t stop) {
      if (stop > at) std::memcpy(site.element(at), fresh.data() + (at - offset) * size, (stop - at) * size);
    };
    for (; next_kept != kept.end() && next_kept->offset < end; ++next_kept) {
      copy_until(next_kept->offset);
      at = std::max(at, next_kept->offset + next_kept->count);
    }
    copy_until(end);
    fresh = fresh.subspan(count * size);
  });
}

}  // namespace plenum::dsm
