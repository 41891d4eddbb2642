#include "trace/report/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace plenum::trace {
namespace {

constexpr std::size_t most_bands = 64;
constexpr std::size_t most_charted = 30;

}  // namespace

Bands::Bands(const RankSlots& slots, std::size_t first, std::size_t end)
    : ranks_each_(std::max<std::size_t>((end - first + most_bands - 1) / most_bands, 1)) {
  for (std::size_t slot = first; slot < end; slot += ranks_each_) {
    const std::size_t last = std::min(slot + ranks_each_, end) - 1;
    const auto [low, high] =
        std::minmax({slots.rank(slot), slots.rank(last)}, [](int a, int b) { return std::abs(a) < std::abs(b); });
    labels_.push_back(last == slot ? rank_label(low) : rank_label(low) + '-' + rank_label(high));
  }
  band_of_.assign(slots.size() + 1, std::max<std::size_t>(labels_.size(), 1) - 1);
  for (std::size_t slot = first; slot < end; ++slot) band_of_[slot] = (slot - first) / ranks_each_;
}

PageLayout::PageLayout(const Summary& whole)
    : summary(whole), slots(whole), bands(slots, slots.servers(), slots.size()), totals(whole.objects.size()) {
  for (const Total& total : summary.totals) {
    if (is_access(total.kind)) totals[total.object].accesses.add(total.kind, total.reach, total.count);
    if (concerns_object(total.kind)) totals[total.object].waited_ns += total.duration_ns;
  }
  for (std::uint32_t object = 0; object < totals.size(); ++object) {
    if (is_shared(summary.objects[object].type) || totals[object].accesses.all() > 0) shared.push_back(object);
  }
  const auto more_accessed = [&](std::uint32_t a, std::uint32_t b) {
    return totals[a].accesses.all() > totals[b].accesses.all();
  };
  std::stable_sort(shared.begin(), shared.end(), more_accessed);
  charted = shared;
  if (charted.size() > most_charted) {
    std::stable_sort(charted.begin() + most_charted / 2, charted.end(),
                     [&](std::uint32_t a, std::uint32_t b) { return totals[a].waited_ns > totals[b].waited_ns; });
    charted.resize(most_charted);
    std::stable_sort(charted.begin(), charted.end(), more_accessed);
  }
  lane_of.assign(totals.size(), charted.size());
  for (std::size_t lane = 0; lane < charted.size(); ++lane) lane_of[charted[lane]] = lane;
}

bool PageLayout::chart(const std::vector<std::uint32_t>& wanted) {
  bool changed = false;
  std::size_t lane = charted.size();
  for (const std::uint32_t object : wanted) {
    if (!is_shared(summary.objects[object].type) || lane_of[object] < charted.size()) continue;
    while (lane > 0 && std::ranges::count(wanted, charted[lane - 1]) > 0) --lane;
    if (lane == 0) break;
    --lane;
    lane_of[std::exchange(charted[lane], object)] = charted.size();
    lane_of[object] = lane;
    changed = true;
  }
  return changed;
}

bool has_positions(const ObjectInfo& object) {
  auto bytes = static_cast<double>(object.element_bytes);
  for (const std::uint64_t extent : object.shape) bytes *= static_cast<double>(extent);
  return !object.shape.empty() && bytes > 0 && bytes < 0x1p62;
}

void write_brief(JsonWriter& json, double number) { json.literal(fmt::format("{:.4g}", number)); }

}  // namespace plenum::trace
