// What idle workers get once nothing is unassigned.
//
// They take over the far end of the longest queues, and the holder is told to give those tasks up. The task at the head
// of a queue stays with its holder, which guarantees progress. With `duplicates` they do not wait for the holder's
// answer, and race a head once every copy of it is overdue.

#include "base/arithmetic.hpp"
#include "sched/broker/run.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

namespace plenum::sched {
namespace {

using namespace std::chrono_literals;

/// A report may be this late for reasons other than its tasks.
constexpr Time delivery_margin = 2ms;
/// How long a worker may be silent while no task has finished, so that nothing says how long one takes.
constexpr Time blind_patience = 20ms;
constexpr double task_time_margin = 1.5;
/// Moving less work than this costs more than it gains.
constexpr double least_seconds_moved = 200e-6;
/// A review looks at every worker. Spacing reviews by this much for each keeps them a small part of the broker's time.
constexpr Time review_gap_per_worker = 1us;

}  // namespace

void Run::review(Time now) {
  const DefaultArithmetic arithmetic;
  next_review_ = now + review_gap_per_worker * static_cast<Time::rep>(hands_.size());
  std::vector<Slot> idle;
  std::ranges::copy_if(hungry_, std::back_inserter(idle), [&](Slot slot) {
    return hands_[slot].owed == 0 && !hands_[slot].awaits_hand_over && allowance(hands_[slot]) > 0;
  });
  review_at_ = never;
  if (idle.empty()) return;

  std::priority_queue<std::pair<std::uint64_t, Slot>> longest;
  std::vector<Slot> overdue;
  const auto offer = [&](Slot slot) {
    if (const std::uint64_t tasks = spare(hands_[slot], now); tasks > 0) longest.emplace(tasks, slot);
  };
  for (Slot slot = 0; slot < hands_.size(); ++slot) {
    if (hands_[slot].queued == 0) continue;
    offer(slot);
    if (spec_.settings.duplicates && due(hands_[slot]) <= now) overdue.push_back(slot);
  }

  // Without bindings, what one idle worker cannot take no other can.
  const bool alike = lanes_.size() == 1;
  for (const Slot slot : idle) {
    bool served = false;
    std::vector<Slot> again;
    for (; !served && !longest.empty(); longest.pop()) {
      served = take_over(slot, longest.top().second, now);
      if (served || !alike) again.push_back(longest.top().second);
    }
    std::ranges::for_each(again, offer);
    for (std::size_t i = overdue.size(); !served && i > 0; --i) {
      served = race(slot, overdue[i - 1], now);
      if (alike) overdue.pop_back();
    }
    if (hands_[slot].owed > 0) hungry_.erase(slot);
  }

  for (const Hand& hand : hands_) {
    if (hand.queued > 0 && due(hand) > now) review_at_ = std::min(review_at_, std::max(due(hand), next_review_));
  }
}

/// When a worker of average speed would have reported.
Time Run::due(const Hand& hand) const {
  if (mean_speed() <= 0) return hand.since + blind_patience;
  const double task = 1 / mean_speed();
  const double slice = std::min(in_seconds(slice_time), task * static_cast<double>(hand.queued - 1));
  const std::chrono::duration<double> expected(slice + task_time_margin * task);
  return hand.since + std::chrono::duration_cast<Time>(expected) + delivery_margin;
}

/// How many tasks at the end of a worker's queue it has probably not started, if they are worth moving.
std::uint64_t Run::spare(const Hand& hand, Time now) const {
  if (hand.queued <= 1) return 0;
  if (due(hand) <= now) return hand.queued - 1;
  const double speed = hand.ran > 0 ? hand.speed() : mean_speed();
  const double started = speed * (in_seconds(std::min(now - hand.since, slice_time)) + least_seconds_moved);
  const double rest = static_cast<double>(hand.queued - 1) - std::floor(started);
  return speed > 0 && rest >= speed * least_seconds_moved ? static_cast<std::uint64_t>(rest) : 0;
}

bool Run::take_over(Slot idle, Slot busy, Time now) {
  Hand& holder = hands_[busy];
  const Hand& taker = hands_[idle];
  const std::uint64_t available = std::min(spare(holder, now), holder.queued - 1);
  // Shares in proportion to speed would end together. A silent holder keeps half for the next idle worker.
  double share = 0.5;
  if (taker.ran > 0 && holder.ran > 0) share = taker.speed() / (taker.speed() + holder.speed());
  const double worthwhile = due(holder) <= now ? taker.speed() * in_seconds(slice_time) : 0;
  const double wanted = std::ceil(std::max(share * static_cast<double>(available), worthwhile));
  std::uint64_t left = std::min({available, static_cast<std::uint64_t>(wanted), allowance(taker)});

  Intervals tasks;
  std::uint64_t unseen = available;
  for (auto held = holder.queue.rbegin(); held != holder.queue.rend(); ++held) {
    for (std::uint64_t end = held->end; end > held->begin && unseen > 0 && left > 0;) {
      const Ledger::Segment& segment = ledger_.segment(end - 1);
      const std::uint64_t size = std::min(end - std::max(segment.begin, held->begin), unseen);
      const bool may_move = spec_.settings.duplicates ? ledger_.may_copy(segment) : !segment.suspect;
      if (may_move && taker.may_run(segment.lane)) {
        left -= tasks.emplace_back(Interval{end - std::min(size, left), end}).size();
      }
      end -= size;
      unseen -= size;
    }
  }
  if (tasks.empty()) return false;

  std::ranges::reverse(tasks);
  for (const Interval part : tasks) {
    if (spec_.settings.duplicates) ledger_.copy(part, idle);
    ledger_.make_passive(part, busy);
    holder.unqueue(part);
  }
  if (spec_.settings.duplicates) {
    out_.send(holder.worker, Recall{tasks});
    grant(idle, std::move(tasks), true, now);
  } else {
    ask_to_hand_over(idle, busy, std::move(tasks));
  }
  return true;
}

bool Run::race(Slot idle, Slot busy, Time now) {
  const std::uint64_t task = hands_[busy].queue.front().begin;
  const Ledger::Segment& segment = ledger_.segment(task);
  const auto on_time = [&](Ledger::Holder holder) { return holder.active && due(hands_[holder.slot]) > now; };
  if (!ledger_.may_copy(segment) || !hands_[idle].may_run(segment.lane)) return false;
  if (std::ranges::any_of(segment.holders, on_time)) return false;
  ledger_.copy({task, task + 1}, idle);
  grant(idle, {{task, task + 1}}, true, now);
  return true;
}

}  // namespace plenum::sched
