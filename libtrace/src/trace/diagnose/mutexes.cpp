#include <fmt/format.h>

#include <set>

#include "trace/diagnose/delays.hpp"
#include "trace/diagnose/detectors.hpp"
#include "trace/output/text.hpp"
#include "trace/views/selection.hpp"

namespace plenum::trace {
namespace {

struct LockTotals {
  std::uint64_t locks = 0;
  double waited = 0;
  double held = 0;
  double queued = 0;  // the part of `waited` behind another thread or rank
  Delays queueing;
};

// Of each wait, the part until another thread or rank let go. The rest is the way to the lock's home, and no rank's
// fault.
void add_contended_waits(const Excerpt& excerpt, std::map<std::size_t, LockTotals>& by_slot) {
  const Touch* last_hold = nullptr;
  const double scale = excerpt.scale();
  for (const Touch& touch : excerpt.touches) {
    if (touch.kind == Kind::lock_hold) last_hold = &touch;
    if (touch.kind != Kind::lock_wait || last_hold == nullptr) continue;
    if (last_hold->slot == touch.slot && last_hold->thread == touch.thread) continue;
    const bool both_shared = touch.offset == 1 && last_hold->offset == 1;
    const std::int64_t behind = last_hold->time_ns - (touch.time_ns - touch.duration_ns);
    if (both_shared || behind <= 0) continue;
    by_slot[touch.slot].queued += to_seconds(behind) * scale;
    by_slot[touch.slot].queueing.add(to_seconds(behind), scale);
  }
}

}  // namespace

void examine_mutex(const RunFacts& facts, std::uint32_t object, std::span<const Excerpt> excerpts,
                   std::vector<Finding>& findings) {
  std::map<std::size_t, LockTotals> by_slot;
  LockTotals all;
  for (const Total& total : facts.totals(object)) {
    if (total.kind != Kind::lock_wait && total.kind != Kind::lock_hold) continue;
    for (LockTotals* sums : {&all, &by_slot[facts.slots().of(total.rank)]}) {
      (total.kind == Kind::lock_wait ? sums->waited : sums->held) += to_seconds(total.duration_ns);
      sums->locks += total.kind == Kind::lock_wait ? total.count : 0;
    }
  }
  if (all.locks == 0) return;
  const bool one_rank = by_slot.size() == 1;
  if (one_rank && facts.spread(object, by_slot.begin()->first).threads == 1) return;

  CostBySlot costs;
  for (const Excerpt& excerpt : excerpts) {
    if (!excerpt.touches.empty()) add_contended_waits(excerpt, by_slot);
  }
  Finding finding{.fault = Fault::lock_contention, .object = object};
  constexpr std::uint64_t least_locks = 64;
  std::size_t regulars = 0;
  for (auto& [slot, own] : by_slot) {
    Cost& cost = costs[slot];
    // Queueing that the others' holds explain counts even if it is rare.
    const double others_held = static_cast<double>(facts.spread(object, slot).threads) * all.held - own.held;
    const double behind_holds = std::min(has_events(facts.summary()) ? own.queued : own.waited, others_held);
    cost.measured = std::min(own.waited, std::max(behind_holds, own.queueing.steady_sum()));
    // On a cluster, ranks that lock this often would also queue behind each hand-over of the lock.
    if (facts.one_domain() && own.locks >= least_locks && regulars++ > 0) {
      cost.modelled =
          static_cast<double>(std::min(own.locks, all.locks - own.locks)) * facts.network().round_trip_seconds;
    }
    finding.ranks.push_back(facts.slots().rank(slot));
  }
  if (!facts.price(finding, costs)) return;

  const double mean_hold = all.held / static_cast<double>(all.locks);
  finding.summary = fmt::format("{}{} queue for {}", one_rank ? "the threads of " : "", ranks_phrase(finding.ranks),
                                quoted_path(facts.summary().objects[object]));
  finding.evidence.push_back(
      fmt::format("They lock it {} times and wait {} in all.", format_count(all.locks), format_seconds(all.waited)));
  finding.evidence.push_back(fmt::format("A hold lasts {} on average, and holds add up to {:.0f}% of the run.",
                                         format_seconds(mean_hold),
                                         100 * std::min(all.held / std::max(facts.run_seconds(), 1e-9), 1.0)));
  finding.advice = mean_hold > 4 * facts.network().round_trip_seconds
                       ? "Do the work before `lock()` and only publish its result under the mutex. Readers can use "
                         "`lock_shared()`, and separate data can have separate mutexes."
                       : "The holds are short, so take the mutex less often: lock once for a batch of changes, or "
                         "replace it with `accumulate()`, which needs no lock.";
  findings.push_back(std::move(finding));
}

}  // namespace plenum::trace
