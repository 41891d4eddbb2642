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
  bool combines = false;  ///< a guest that has shown that it can
  std::uint64_t appetite = 0;

  Intervals queue{};  ///< what it holds actively, in the order in which it will run it
  std::uint64_t queued = 0;
  std::uint64_t owed = 0;  ///< tasks granted and not accounted for, recalled ones included
  Intervals unreported{};  ///< those, in the order of granting
  Time since{};            ///< when it last reported, or was given work while it had none

  std::vector<Slot> takers{};  ///< idle workers who wait for it to give tasks up
  bool awaits_hand_over = false;

  std::uint64_t debt = 0;  ///< bytes of results for which it has had no Credit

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

  /// `tasks` must be in the queue.
  void unqueue(Interval tasks) {
    queued -= tasks.size();
    subtract(queue, tasks);
  }
};

}  // namespace plenum::sched
