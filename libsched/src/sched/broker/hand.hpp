#pragma once

#include "sched/broker/ledger.hpp"
#include "sched/protocol/messages.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace plenum::sched {

/// The broker's picture of one worker in one run.
struct Hand {
  Endpoint worker = 0;
  std::vector<LaneId> lanes{};  ///< that it may run, lane 0 last
  bool present = true, guest = false;

  Intervals queue{};  ///< what it holds actively, in the order in which it will run it
  std::uint64_t queued = 0;
  std::uint64_t owed = 0;  ///< tasks granted and not accounted for, recalled ones included
  Time since{};            ///< when it last reported, or was given work while it had none

  std::uint64_t ran = 0;
  double recent_tasks = 0, recent_seconds = 0;  ///< older slices count less

  /// In tasks a second; 0 until it has run some.
  double speed() const { return ran > 0 ? recent_tasks / recent_seconds : 0; }
  bool may_run(LaneId lane) const { return std::ranges::find(lanes, lane) != lanes.end(); }
  /// A worker that has a recall to answer gets nothing, so that it never holds a task twice.
  bool may_take() const { return owed == queued; }

  void measure(std::uint64_t tasks, Time busy) {
    constexpr double memory = 0.75;
    ran += tasks;
    recent_tasks = memory * recent_tasks + static_cast<double>(tasks);
    recent_seconds = memory * recent_seconds + in_seconds(std::max(busy, Time(1)));
  }

  /// `tasks` must be a part of one interval of the queue.
  void unqueue(Interval tasks) {
    const auto it = std::ranges::find_if(queue, [&](Interval held) { return held.contains(tasks.begin); });
    const Interval before{it->begin, tasks.begin};
    queued -= tasks.size();
    it->begin = tasks.end;
    const auto next = it->empty() ? queue.erase(it) : it;
    if (!before.empty()) queue.insert(next, before);
  }
};

}  // namespace plenum::sched
