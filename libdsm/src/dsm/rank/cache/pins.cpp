#include "dsm/rank/cache/pins.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm {

Pins::Pins(const Region& region, std::vector<BlockSpan> blocks) : region_(region), blocks_(std::move(blocks)) {
  for_each_block(blocks_, [&](std::uint64_t block) {
    BlockWord& word = region_.word(block);
    if ((word.fetch_add(1) & copy_word::referenced) == 0) word |= copy_word::referenced;
  });
}

Pins::~Pins() {
  for_each_block(blocks_, [&](std::uint64_t block) { --region_.word(block); });
}

void Pins::open(message::Open::Purpose purpose, TracedAccess& access) const {
  Session& session = region_.session();
  message::Open request{region_.descriptor().id, purpose, {}};
  for_each_block(blocks_, [&](std::uint64_t block) {
    if (purpose != message::Open::read || (region_.word(block) & copy_word::valid) == 0)
      add_block(request.blocks, block);
  });
  if (request.blocks.empty()) return;
  std::uint64_t bytes = 0;
  for_each_block(blocks_, [&](std::uint64_t block) { bytes += region_.geometry().bytes_of(block); });
  if (const std::uint64_t spare = session.spare_memory(); bytes > spare) {
    throw ResourceError(
        fmt::format("rank {}: {}: the box needs {} MiB of copies at once, but the domain has {} MiB of memory left; "
                    "take it in parts",
                    session.self().rank, describe(region_.descriptor()), bytes >> 20, spare >> 20));
  }
  session.line().check_doom();  // or the server would open a view that no one closes
  access.reaches(region_.geometry().home_of(request.blocks.front().first));
  access.waits();
  session.line().call<message::Done>(request);
}

std::vector<BlockSpan> foreign_blocks(const Region& region, const Bounds& box) {
  std::vector<BlockSpan> spans;
  if (region.is_whole()) return spans;
  region.for_each_part(box, [&](const Bounds& part, const Slab& slab, int home) {
    if (!region.is_at_home(home)) region.for_each_span(part, slab, [&](BlockSpan span) { spans.push_back(span); });
  });
  return spans;
}

}  // namespace plenum::dsm
