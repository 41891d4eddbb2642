#include "sched/broker/ledger.hpp"

#include <algorithm>
#include <utility>

namespace plenum::sched {

bool Ledger::take_refill() { return std::exchange(refilled_, false); }

void Ledger::add(Interval tasks, LaneId lane) {
  total_ += tasks.size();
  set_unassigned(lane, tasks, true);
}

Interval Ledger::assign(LaneId lane, std::uint64_t most, bool highest, Slot slot) {
  Interval tasks = highest ? unassigned_[lane].back() : unassigned_[lane].front();
  if (tasks.size() > most)
    tasks = highest ? Interval{tasks.end - most, tasks.end} : Interval{tasks.begin, tasks.begin + most};
  set_unassigned(lane, tasks, false);

  // Tasks that were handed out before may have segments already.
  std::uint64_t next = tasks.begin;
  const auto fill_to = [&](std::uint64_t end) {
    if (next < end) segments_.emplace(end, Segment{next, lane, 0, {{slot, true}}});
  };
  visit(tasks, [&](Segments::iterator it) {
    fill_to(it->second.begin);
    next = it->first;
    it->second.holders.push_back({slot, true});
    return true;
  });
  fill_to(tasks.end);
  return tasks;
}

void Ledger::copy(Interval tasks, Slot slot) {
  visit(tasks, [&](Segments::iterator it) {
    it->second.holders.push_back({slot, true});
    return true;
  });
}

void Ledger::make_passive(Interval tasks, Slot slot) {
  visit(tasks, [&](Segments::iterator it) {
    std::ranges::find(it->second.holders, slot, &Holder::slot)->active = false;
    return reopen(it);
  });
}

void Ledger::release(Interval tasks, Slot slot, std::vector<Holding>& ended) {
  visit(tasks, [&](Segments::iterator it) {
    auto& holders = it->second.holders;
    const auto holder = std::ranges::find(holders, slot, &Holder::slot);
    if (holder == holders.end()) return true;
    if (holder->active) ended.push_back({slot, {it->second.begin, it->first}});
    holders.erase(holder);
    return reopen(it);
  });
}

void Ledger::complete(Interval tasks, std::vector<Holding>& ended) {
  done_.insert(tasks);
  std::uint64_t held = 0;
  for (auto it = segments_.upper_bound(tasks.begin); it != segments_.end() && it->second.begin < tasks.end;) {
    Segment& segment = it->second;
    const Interval part = overlap(tasks, {segment.begin, it->first});
    const std::size_t before = ended.size();
    for (const Holder holder : segment.holders) {
      if (holder.active) ended.push_back({holder.slot, part});
    }
    if (ended.size() == before) set_unassigned(segment.lane, part, false);
    held += part.size();

    if (segment.begin < part.begin) segments_.emplace_hint(it, part.begin, segment);
    segment.begin = part.end;
    it = part.end == it->first ? segments_.erase(it) : segments_.end();
  }
  if (held == tasks.size()) return;
  for (LaneId lane = 0; lane < unassigned_.size(); ++lane) set_unassigned(lane, tasks, false);
}

std::uint32_t Ledger::charge(std::uint64_t task, Slot slot) {
  std::uint32_t deaths = 0;
  visit({task, task + 1}, [&](Segments::iterator it) {
    Segment& segment = it->second;
    if (std::ranges::count(segment.holders, slot, &Holder::slot) > 0) deaths = ++segment.deaths;
    return true;
  });
  return deaths;
}

void Ledger::suspect(std::uint64_t task) {
  Segment& segment = segments_.at(task + 1);
  segment.suspect = true;
  set_unassigned(segment.lane, {task, task + 1}, false);
}

/// Calls `visit` for each segment within `tasks`, cut to fit, and removes those for which it returns false.
template <class Visit>
void Ledger::visit(Interval tasks, Visit visit) {
  cut(tasks.begin);
  cut(tasks.end);
  for (auto it = segments_.upper_bound(tasks.begin); it != segments_.end() && it->first <= tasks.end;) {
    it = visit(it) ? std::next(it) : segments_.erase(it);
  }
}

void Ledger::cut(std::uint64_t at) {
  const auto it = segments_.upper_bound(at);
  if (it == segments_.end() || it->second.begin >= at) return;
  segments_.emplace_hint(it, at, it->second);
  it->second.begin = at;
}

void Ledger::set_unassigned(LaneId lane, Interval tasks, bool unassigned) {
  RangeSet& set = unassigned_[lane];
  unassigned_count_ -= set.size();
  unassigned ? set.insert(tasks) : set.erase(tasks);
  unassigned_count_ += set.size();
  refilled_ |= unassigned;
}

/// Restores the rule for what is unassigned, and returns whether the segment still says anything.
bool Ledger::reopen(Segments::iterator it) {
  const Segment& segment = it->second;
  if (std::ranges::none_of(segment.holders, &Holder::active) && may_copy(segment)) {
    set_unassigned(segment.lane, {segment.begin, it->first}, true);
  }
  return !segment.holders.empty() || segment.deaths > 0;
}

}  // namespace plenum::sched
