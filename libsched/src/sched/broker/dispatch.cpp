// How a run hands out its unassigned tasks.

#include "base/even_split.hpp"
#include "sched/broker/run.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace plenum::sched {
namespace {

constexpr Time progress_period = std::chrono::milliseconds(100);
/// Keeps the search of a worker's queue short when the tasks are scattered.
constexpr std::size_t most_intervals = 256;
/// An explore takes its newest items first and not too many at once, so its frontier grows with depth, not breadth.
constexpr std::uint64_t most_items = 8192;

}  // namespace

void Run::advance(Time now) {
  if (is_restoring_) restore();
  if (has_tasks_left() && !is_restoring_) feed(now);  // which may fail the last task
  if (chronicle_) tend_record();
  if (spec_.is_metered() && !called_off()) pass_results_on();
  if (!has_tasks_left()) {
    review_at_ = never;
    watchers_.clear();
    return;
  }

  review_at_ = hungry_.empty() ? never : next_review_;
  if (review_at_ <= now) review(now);

  if (!watchers_.empty() && progress_at_ <= now) {
    for (const Slot slot : watchers_) out_.send(hands_[slot].worker, Progress{ledger_.done().size(), ledger_.total()});
    watchers_.clear();
    progress_at_ = now + progress_period;
  }
}

/// Those who were waiting already come first, so that a worker does not get back what it has just handed over.
void Run::feed(Time now) {
  if (ledger_.take_refill()) {
    for (auto it = hungry_.begin(); it != hungry_.end() && ledger_.unassigned() > 0;) {
      if (!serve(*it, now)) {
        ++it;
        continue;
      }
      std::erase(askers_, *it);
      it = hungry_.erase(it);
    }
  }
  for (const Slot slot : askers_) {
    if (serve(slot, now)) {
      hungry_.erase(slot);
    } else {
      hungry_.insert(slot);
    }
  }
  askers_.clear();
  try_suspects(now);
}

/// In a reduce each task of a guest may leave a subtree, so guests must not outrun the members who combine them.
std::uint64_t Run::allowance(const Hand& hand) const {
  if (!hand.guest || spec_.kind != RunKind::reduce) return ledger_.total();
  return subtrees_.overfull() ? 0 : hand.combines ? ledger_.total() : most_items;
}

bool Run::serve(Slot slot, Time now) {
  const Hand& hand = hands_[slot];
  if (held_ || allowance(hand) == 0 || !hand.may_take() || (hand.owed > 0 && spec_.settings.policy == Policy::static_))
    return false;
  const auto lane = std::ranges::find_if(hand.lanes, [&](LaneId id) { return ledger_.unassigned(id) > 0; });
  if (lane == hand.lanes.end()) return false;

  const bool explores = spec_.kind == RunKind::explore;
  const std::uint64_t unassigned = ledger_.unassigned(*lane), workers = lanes_[*lane].workers;
  std::uint64_t wanted = lanes_[*lane].chunker.next(unassigned, workers, {hand.ran, hand.speed(), mean_speed()});
  wanted = std::max(wanted, std::min(hand.appetite, divide_up(unassigned, workers)));
  if (explores) wanted = std::min(wanted, std::max(most_items, spec_.settings.min_chunk));
  wanted = std::min(wanted, allowance(hand));
  // A chunk that ends at a round number leaves few subtrees.
  if (subtrees_.are_large() && spec_.settings.policy == Policy::adaptive && wanted >= 2 * spec_.settings.min_chunk) {
    const std::uint64_t excess = (ledger_.lowest_unassigned(*lane) + wanted) % std::bit_floor(wanted);
    if (wanted - excess >= spec_.settings.min_chunk) wanted -= excess;
  }

  Intervals tasks;
  while (wanted > 0 && tasks.size() < most_intervals) {
    wanted -= tasks.emplace_back(ledger_.assign(*lane, wanted, explores, slot)).size();
  }
  ++outcome_.stats.chunks;
  grant(slot, std::move(tasks), false, now);
  return true;
}

void Run::grant(Slot slot, Intervals tasks, bool copy, Time now) {
  Hand& hand = hands_[slot];
  if (hand.owed == 0) hand.since = now;
  const std::uint64_t size = count(tasks);
  hand.owed += size;
  hand.queued += size;
  hand.queue.insert(hand.queue.end(), tasks.begin(), tasks.end());
  hand.unreported.insert(hand.unreported.end(), tasks.begin(), tasks.end());
  if (copy) outcome_.stats.duplicates += size;

  Grant message{.tasks = std::move(tasks), .copy = copy};
  for (const Interval part : message.tasks) items_.append_to(message.items, part);
  out_.send(hand.worker, std::move(message));
}

void Run::set_speed(Hand& hand, std::uint64_t tasks, Time busy) {
  if (hand.ran == 0) ++measured_;
  speed_sum_ -= hand.speed();
  hand.measure(tasks, busy);
  // Rounding must not leave the sum below one of its terms.
  speed_sum_ = std::max(speed_sum_, 0.0) + hand.speed();
}

}  // namespace plenum::sched
