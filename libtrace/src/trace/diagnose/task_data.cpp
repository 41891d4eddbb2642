// Tasks that each need one home's part of an array, and run wherever a worker is free.

#include <fmt/format.h>

#include <set>

#include "trace/diagnose/detectors.hpp"
#include "trace/diagnose/homes.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

struct TaskUse {
  std::int64_t task = no_task;
  std::optional<std::int32_t> home{};
  bool has_one_home = true;
  double weight = 0, bytes = 0;
  Cost cost{};
};

}  // namespace

void examine_tasks(const RunFacts& facts, std::uint32_t object, const Homes& homes, std::span<const Excerpt> excerpts,
                   std::vector<Finding>& findings) {
  constexpr double least_tasks = 16;
  const ObjectInfo& array = facts.summary().objects[object];
  const Network& network = facts.network();
  Finding finding{.fault = Fault::bad_layout, .object = object};
  CostBySlot costs;
  std::set<std::int32_t> parties;
  double all_bytes = 0, homely_bytes = 0, tasks = 0, away = 0;
  const auto count = [&](std::size_t slot, const TaskUse& use) {
    all_bytes += use.bytes;
    if (!use.home || !use.has_one_home) return;
    homely_bytes += use.bytes;
    tasks += use.weight;
    parties.insert(*use.home);
    if (*use.home == facts.party(slot)) return;
    away += use.weight;
    costs[slot] += use.cost;
  };

  std::map<std::size_t, TaskUse> running;
  std::set<std::pair<std::size_t, std::uint64_t>> read;  // what a domain may have a copy of
  for (const Excerpt& excerpt : excerpts) {
    for (const Touch& touch : excerpt.touches) {
      if (touch.task == no_task || touch.span == 0 || touch.kind == Kind::atomic) continue;
      TaskUse& use = running[touch.slot];
      if (use.task != touch.task)
        count(touch.slot, std::exchange(use, {.task = touch.task, .weight = excerpt.scale()}));
      const IndexBox box = box_of(array, touch.offset, touch.span);
      const std::int32_t home = homes.party_at(box);
      // Single elements are a matter of their own.
      use.has_one_home = use.has_one_home && use.home.value_or(home) == home && touch.count == 1 &&
                         volume_of(box) > 1 && touch.kind != Kind::gather && touch.kind != Kind::scatter &&
                         homes.foreign_bytes(box, home) == 0;
      use.home = home;
      const double bytes = volume_of(box) * static_cast<double>(array.element_bytes) * touch.count;
      use.bytes += use.weight * bytes;
      Cost cost{to_seconds(touch.duration_ns), 0};
      if (is_write(touch.kind)) {
        cost.modelled = bytes / network.bytes_per_second;
      } else if (facts.one_domain() && read.emplace(touch.slot, touch.offset).second) {
        cost.modelled = network.round_trip_seconds + bytes / network.bytes_per_second;
      }
      use.cost += cost * use.weight;
      finding.sites[touch.site] += cost.total();
    }
  }
  for (const auto& [slot, use] : running) count(slot, use);
  for (const auto& [slot, cost] : costs) finding.ranks.push_back(facts.slots().rank(slot));
  if (tasks < least_tasks || parties.size() < 2 || homely_bytes < 0.9 * all_bytes || !facts.price(finding, costs))
    return;

  // Tasks that mostly use other data would gain little, and lose the pool's balancing.
  double accessed = 0;
  for (const Total& total : facts.summary().totals)
    accessed += is_access(total.kind) ? static_cast<double>(total.bytes) : 0;
  if (homely_bytes < accessed / 4) return;

  finding.summary = fmt::format("tasks run away from the home of their part of {}", quoted_path(array));
  finding.evidence.push_back(fmt::format("{} tasks each use what one rank is home to, and {} of them ran elsewhere.",
                                         format_count(std::llround(tasks)), format_count(std::llround(away))));
  finding.advice =
      "Send each task to its data with `Pool::bind()` and `Place::node_of()`. If the tasks take even times, a loop "
      "over "
      "`local_box()` needs no pool.";
  findings.push_back(std::move(finding));
}

}  // namespace plenum::trace
