#include "trace/diagnose/excerpts.hpp"

#include <algorithm>
#include <array>

namespace plenum::trace {
namespace {

constexpr auto touched_earlier = [](const Touch& a, const Touch& b) { return a.time_ns < b.time_ns; };

bool may_be_contended(const RunFacts& facts, std::uint32_t object) {
  const std::vector<Total>& totals = facts.totals(object);
  // Ranks of one domain wait for each other at a mutex, though they share copies.
  const bool mutex = facts.summary().objects[object].type == ObjectType::mutex;
  if (!mutex && std::none_of(totals.begin(), totals.end(), [](const Total& total) { return is_write(total.kind); }))
    return false;
  const auto threaded = [&](const Total& total) { return facts.slots().threads(facts.slots().of(total.rank)) > 1; };
  if (mutex && std::any_of(totals.begin(), totals.end(), threaded)) return true;
  const auto party = [&](const Total& total) { return mutex ? total.rank : facts.party(facts.slots().of(total.rank)); };
  return std::any_of(totals.begin(), totals.end(),
                     [&](const Total& total) { return party(total) != party(totals.front()); });
}

std::vector<double> weights_of(const Summary& summary) {
  std::vector<std::array<double, 3>> sums(summary.objects.size());
  std::array<double, 3> all{1, 1, 1};
  for (const Total& total : summary.totals) {
    if (!is_access(total.kind) && total.kind != Kind::lock_wait) continue;
    const std::array amounts{static_cast<double>(total.count), static_cast<double>(total.bytes),
                             static_cast<double>(total.duration_ns)};
    for (std::size_t i = 0; i < all.size(); ++i) {
      sums[total.object][i] += amounts[i];
      all[i] += amounts[i];
    }
  }
  std::vector<double> weights;
  weights.reserve(sums.size());
  for (const auto& [calls, bytes, waiting] : sums)
    weights.push_back(std::max({(calls + 1) / all[0], bytes / all[1], waiting / all[2]}));
  return weights;
}

}  // namespace

Excerpts::Excerpts(const RunFacts& facts, std::size_t room)
    : facts_(facts),
      room_(room),
      bins_(0, facts.summary().end_ns, facts.summary().end_ns / parts + 1),
      excerpts_(facts.summary().objects.size()),
      weights_(weights_of(facts.summary())),
      epochs_(facts.slots().size() + 1) {
  for (std::uint32_t object = 0; object < excerpts_.size(); ++object) {
    const ObjectType type = facts.summary().objects[object].type;
    if ((type == ObjectType::array || type == ObjectType::mutex) && may_be_contended(facts, object)) {
      excerpts_[object].resize(bins_.size());
    }
  }
}

void Excerpts::add(const EventTable& table) {
  constexpr KindSet locks = kinds_of(Kind::lock_wait, Kind::lock_hold);
  constexpr KindSet synchronising = locks | kinds_of(Kind::barrier, Kind::fence, Kind::pool_wait);
  const std::vector<ObjectInfo>& objects = facts_.summary().objects;
  for (std::size_t i = 0; i < table.rows; ++i) {
    const Kind kind = table.kind[i];
    if (!contains(access_kinds | synchronising, kind)) continue;
    const auto slot = static_cast<std::uint32_t>(facts_.slots().of(table.rank[i]));
    std::vector<Excerpt>& excerpts = excerpts_[table.object[i]];
    if (excerpts.empty()) {
      if (!is_access(kind) || objects[table.object[i]].type == ObjectType::variable) ++epochs_[slot];
      continue;
    }
    if (!is_access(kind)) ++epochs_[slot];
    // Outsiders keep no copies, and a worker adds up its tasks' accumulates before they travel.
    const bool placed = table.reach[i] != Reach::inter_group &&
                        (table.task[i] == no_task || (kind != Kind::accumulate && kind != Kind::scatter));
    if (slot == facts_.slots().size() || (is_access(kind) && !placed)) continue;
    Excerpt& excerpt = excerpts[bins_.of(table.time_ns[i])];
    ++excerpt.rows;
    if (table.time_ns[i] >= excerpt.before_ns) continue;
    excerpt.touches.push_back({table.time_ns[i], table.duration_ns[i], table.offset[i], table.span[i], table.count[i],
                               table.stride[i], slot, epochs_[slot], kind, table.reach[i], table.thread[i],
                               table.site[i], table.task[i]});
    if (++kept_ > room_) make_room();
  }
}

void Excerpts::make_room() {
  std::vector<std::pair<double, Excerpt*>> longest;
  for (std::size_t object = 0; object < excerpts_.size(); ++object) {
    for (Excerpt& excerpt : excerpts_[object]) {
      if (!excerpt.touches.empty())
        longest.emplace_back(static_cast<double>(excerpt.touches.size()) / weights_[object], &excerpt);
    }
  }
  std::stable_sort(longest.begin(), longest.end(), [](auto& a, auto& b) { return a.first > b.first; });
  for (const auto& entry : longest) {
    Excerpt* excerpt = entry.second;
    std::vector<Touch>& touches = excerpt->touches;
    if (kept_ <= room_ / 4 * 3) break;
    std::vector<std::int64_t> times(touches.size());
    std::transform(touches.begin(), touches.end(), times.begin(), [](const Touch& touch) { return touch.time_ns; });
    const auto middle = times.begin() + static_cast<std::ptrdiff_t>(times.size() / 2);
    std::nth_element(times.begin(), middle, times.end());
    excerpt->before_ns = *middle;
    kept_ -= std::erase_if(touches, [&](const Touch& touch) { return touch.time_ns >= excerpt->before_ns; });
    touches.shrink_to_fit();
  }
  shortened_ = true;
}

void Excerpts::finish() {
  for (std::vector<Excerpt>& excerpts : excerpts_) {
    for (Excerpt& excerpt : excerpts) std::stable_sort(excerpt.touches.begin(), excerpt.touches.end(), touched_earlier);
  }
}

std::span<const Excerpt> Excerpts::of(std::uint32_t object) const { return excerpts_[object]; }

}  // namespace plenum::trace
