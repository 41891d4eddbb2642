// How a run takes in late workers, and what waits for them.

#include "sched/broker/run.hpp"

#include <algorithm>

namespace plenum::sched {

namespace {

/// Takes `tasks` out of a set that must hold them all.
void claim(RangeSet& set, Interval tasks) {
  base::require(tasks.begin < tasks.end, "a report has an empty range of tasks");
  const std::uint64_t before = set.size();
  set.erase(tasks);
  base::require(before - set.size() == tasks.size(), "a report is of tasks that were not the worker's");
}

}  // namespace

void Run::vet(Slot slot, const Report& report) const {
  base::require(report.busy >= Time::zero(), "a report is of tasks that took less than no time");
  RangeSet owed, succeeded;
  for (const Interval tasks : hands_[slot].unreported) owed.insert(tasks);
  for (const Interval tasks : report.ran) {
    claim(owed, tasks);
    succeeded.insert(tasks);
  }
  for (const Interval tasks : report.released) claim(owed, tasks);
  for (const auto& failed : report.failures.stretches) claim(succeeded, {failed.first, failed.end()});

  const std::uint64_t values = ValueList(report.values, spec_.value_size).size();
  const bool may_push = spec_.kind == RunKind::explore && !succeeded.empty();
  base::require(may_push || values == (spec_.has_results() ? succeeded.size() : 0),
                "a report has the wrong number of results");
  for (const Subtree& tree : report.subtrees) {
    claim(succeeded, {tree.first, tree.end()});
    base::require(spec_.kind == RunKind::reduce && tree.first % (tree.end() - tree.first) == 0 &&
                      (spec_.value_size == 0 || tree.value.size() == spec_.value_size),
                  "a report has a result that does not fit its run");
  }
  base::require(spec_.kind != RunKind::reduce || !report.failures.stretches.empty() || succeeded.empty(),
                "a report lacks results");
}

Slot Run::admit(Endpoint guest, const std::vector<std::string>& labels, Time now) {
  for (Lane& lane : lanes_) {
    if (lane.binding.label.empty() || std::ranges::count(labels, lane.binding.label) == 0) continue;
    Intervals& workers = lane.binding.workers;
    workers.insert(std::ranges::upper_bound(workers, guest, {}, &Interval::begin), {guest, guest + 1});
    ++lane.workers;
  }
  ++lanes_[0].workers;
  ++outcome_.stats.workers_joined;
  out_.note(Event::worker_joined, spec_, {}, guest);
  const Slot slot = enter(guest, now);
  hands_[slot].guest = true;
  askers_.pop_back();  // it asks once it has made its task, which may take long, and until then could give nothing back
  return slot;
}

bool Run::has_guests() const {
  return std::ranges::any_of(hands_, [](const Hand& hand) { return hand.guest && hand.present; });
}

void Run::grow(const Grow& growth) {
  Grow both = growth;
  both.spawned = std::max(both.spawned, hiring_.growth.spawned);
  both.from_daemons = std::max(both.from_daemons, hiring_.growth.from_daemons);
  hiring_.growth = both;
}

std::vector<std::string> Run::postponed() const {
  std::vector<std::string> labels;
  std::uint64_t waiting = 0;
  for (LaneId id = 1; id < lanes_.size(); ++id) {
    if (lanes_[id].workers > 0 || ledger_.unassigned(id) == 0) continue;
    labels.push_back(lanes_[id].binding.label);
    waiting += ledger_.unassigned(id);
  }
  if (called_off() || is_restoring_ || ledger_.done().size() + waiting < ledger_.total()) labels.clear();
  return labels;
}

void Run::give_up(const std::string& label, const std::string& reason) {
  for (const Lane& lane : lanes_) {
    if (lane.binding.label == label) fail_lane(lane, ": " + reason);
  }
}

}  // namespace plenum::sched
