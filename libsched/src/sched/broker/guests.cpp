// How a run takes in late workers, and what waits for them.

#include "sched/broker/run.hpp"

#include <algorithm>

namespace plenum::sched {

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
  if (std::exchange(held_, false)) askers_.assign(hungry_.begin(), hungry_.end());
  const Slot slot = enter(guest, now);
  hands_[slot].guest = true;
  return slot;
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
  if (called_off() || ledger_.done().size() + waiting < ledger_.total()) labels.clear();
  return labels;
}

void Run::give_up(const std::string& label, const std::string& reason) {
  for (const Lane& lane : lanes_) {
    if (lane.binding.label == label) fail_lane(lane, ": " + reason);
  }
}

}  // namespace plenum::sched
