#include "dsm/rank/objects/early_get.hpp"

namespace plenum::dsm {

EarlyGet::EarlyGet(Region& region, const Bounds& box, const Destination& out, TracedAccess& access)
    : session_(region.session()) {
  constexpr std::uint64_t most_bytes = message::ExactRead<Slab>::batch_bytes / 4;
  const std::size_t size = region.type().size;
  std::uint64_t bytes = 0;
  region.for_each_part(box, [&](const Bounds& part, const Slab& slab, int home) {
    const Destination place = out.moved(box.begin, part.begin, size);
    region.settle(slab.hull());
    if (region.is_at_home(home)) return copy_box(region.type(), slab.extents, place, region.elements().in(slab));
    access.reaches(home);
    cut_into_pieces({.end = slab.extents}, most_bytes / size, [&](const Bounds& piece) {
      if (bytes == 0) batches_.emplace_back(session_.line(), region.descriptor());
      batches_.back().add(home, slab.part(piece), place.moved({}, piece.begin, size));
      if ((bytes += volume(piece) * size + sizeof(Slab)) < most_bytes) return;
      batches_.back().start();
      bytes = 0;
    });
  });
  if (bytes > 0) batches_.back().start();
}

void EarlyGet::finish() {
  if (batches_.empty()) return;
  const TracedState waiting(session_.recorder(), trace::State::access);
  for (; !batches_.empty(); batches_.pop_front()) batches_.front().finish();
}

}  // namespace plenum::dsm
