// How a run's tasks become done.

#include "sched/broker/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

namespace plenum::sched {

Run::Run(std::uint64_t id, Join& opening, const std::vector<Endpoint>& absent, const Limits& limits, Outbox& out,
         dsm::Journal* journal)
    : id_(id),
      spec_(opening.spec),
      hiring_(std::move(opening.hiring)),
      held_(hiring_.growth.required),
      out_(out),
      ledger_(spec_.settings, opening.bindings.size() + 1),
      subtrees_(limits.subtree_bytes),
      streamed_bytes_(limits.streamed_bytes) {
  for (const Interval members : opening.members) members_.insert(members);
  if (journal != nullptr && spec_.is_recorded) start_recording(*journal, opening);
  lanes_.push_back({{}, count(opening.members), Chunker(spec_.settings)});
  RangeSet bound;
  for (Binding& binding : opening.bindings) {
    for (const Interval tasks : binding.tasks) {
      ledger_.add(tasks, lanes_.size());
      bound.insert(tasks);
    }
    const std::uint64_t workers = count(binding.workers);
    lanes_.push_back({std::move(binding), workers, Chunker(spec_.settings)});
  }
  for (const Interval tasks : bound.gaps({0, spec_.tasks})) ledger_.add(tasks, 0);
  if (spec_.kind == RunKind::explore) items_.add(0, ValueList(std::move(opening.roots), spec_.value_size));

  fail_empty_lanes();
  for (const Endpoint member : absent) strike_off(member, false);
}

void Run::fail_empty_lanes() {
  for (const Lane& lane : lanes_) {
    if (lane.workers == 0 && !awaits_guests(lane)) fail_lane(lane);
  }
}

Slot Run::enter(Endpoint worker, Time now) {
  Hand& hand = hands_.emplace_back(Hand{.worker = worker, .since = now});
  for (LaneId lane = 1; lane < lanes_.size(); ++lane) {
    if (contains(lanes_[lane].binding.workers, worker)) hand.lanes.push_back(lane);
  }
  // What fewer workers can do comes first.
  std::ranges::sort(hand.lanes, {}, [&](LaneId lane) { return std::pair(lanes_[lane].workers, lane); });
  hand.lanes.push_back(0);
  return askers_.emplace_back(hands_.size() - 1);
}

void Run::report(Slot slot, Report& report, Time now) {
  Hand& hand = hands_[slot];
  const std::uint64_t ran = count(report.ran), released = count(report.released);
  hand.owed -= ran + released;
  hand.since = now;
  hand.appetite = report.appetite;
  hand.combines |= std::ranges::any_of(report.subtrees, [](const Subtree& tree) { return tree.level > 0; });
  if (ran > 0) set_speed(hand, ran, report.busy);
  outcome_.stats.duplicates -= std::min<std::uint64_t>(outcome_.stats.duplicates, released);
  for (const Interval tasks : report.released) release(slot, tasks);
  for (const Intervals* list : {&report.ran, &report.released}) {
    for (const Interval tasks : *list) subtract(hand.unreported, tasks);
  }

  const bool first = !called_off() &&
                     std::ranges::none_of(report.ran, [&](Interval tasks) { return ledger_.done().intersects(tasks); });
  for (const Interval tasks : report.ran) {
    out_.note(first ? Event::committed : Event::superseded, spec_, tasks, hand.worker);
    first ? complete(tasks, &hand) : release(slot, tasks);
  }
  if (hand.may_take()) end_hand_over(hand);
  if (spec_.is_metered()) charge(slot, report.values.size());
  if (first) commit(slot, report);
  if (report.awaits_fold || (subtrees_.wants_fold() && has_tasks_left())) ask_for_fold(hand, report.awaits_fold);
  if (report.stage != 0) {
    const Verdict verdict{report.stage, id_, first, chronicle_ ? chronicle_->record() : dsm::RecordId()};
    const bool must_wait = first && chronicle_ && chronicle_->journal().is_cutting();
    must_wait ? static_cast<void>(held_verdicts_.emplace_back(hand.worker, verdict)) : out_.send(hand.worker, verdict);
  }
  if (hand.guest && std::exchange(held_, false)) askers_.assign(hungry_.begin(), hungry_.end());
  // An earlier request may have had to wait for this report.
  if (report.wants_more || hungry_.contains(slot)) askers_.push_back(slot);
}

void Run::commit(Slot slot, Report& report) {
  const Endpoint worker = hands_[slot].worker;
  if (report.stage != 0) ++unapplied_;
  RangeSet failed_tasks;
  for (const auto& failed : report.failures.stretches) {
    out_.note(Event::failed, spec_, {failed.first, failed.end()}, worker);
    failures_.add({failed.first, failed.end()}, report.failures.reasons[failed.reason]);
    failed_tasks.insert({failed.first, failed.end()});
  }
  if (!failed_tasks.empty()) {
    for (const Interval tasks : std::exchange(report.ran, {}))
      std::ranges::copy(failed_tasks.gaps(tasks), std::back_inserter(report.ran));
  }
  if (spec_.kind == RunKind::explore) push_items(std::exchange(report.values, {}));
  if (spec_.kind == RunKind::reduce && failures_.empty()) subtrees_.add(std::move(report.subtrees));
  succeed(report.ran, std::move(report.values), !report.touches.empty());
}

/// A record keeps the items of failed tasks, which a later launch runs again.
void Run::succeed(const Intervals& tasks, Blob results, bool has_touches) {
  if (chronicle_) {
    chronicle_->add(tasks, results, has_touches);
    for (const Interval part : tasks) items_.drop(part);
  }
  if (spec_.has_results()) keep_results(tasks, std::move(results));
}

void Run::folded(Fold fold) {
  if (subtrees_.overfull()) askers_.assign(hungry_.begin(), hungry_.end());
  subtrees_.end_fold(std::move(fold.subtrees));
}

/// Guests may lack the function that combines.
void Run::ask_for_fold(const Hand& reporter, bool awaited) {
  const Hand* folder = &reporter;
  for (auto hand = hands_.begin(); reporter.guest && hand != hands_.end(); ++hand) {
    if (hand->present && !hand->guest && (folder->guest || hand->since > folder->since)) folder = &*hand;
  }
  Fold fold;
  if (!folder->guest && has_tasks_left()) fold.subtrees = subtrees_.start_fold();
  fold.answers = awaited && folder == &reporter;
  if (awaited && !fold.answers) out_.send(reporter.worker, Fold{{}, true});
  if (fold.answers || !fold.subtrees.empty()) out_.send(folder->worker, std::move(fold));
}

void Run::push_items(Blob items) {
  ValueList list(std::move(items), spec_.value_size);
  const Interval tasks{ledger_.total(), ledger_.total() + list.size()};
  if (tasks.empty()) return;
  items_.add(tasks.begin, std::move(list));
  ledger_.add(tasks, 0);
}

void Run::complete(Interval tasks, const Hand* finisher) {
  ended_.clear();
  ledger_.complete(tasks, ended_);
  if (!chronicle_) items_.drop(tasks);
  for (const auto& [slot, part] : ended_) {
    Hand& hand = hands_[slot];
    hand.unqueue(part);
    if (&hand != finisher) out_.send(hand.worker, Recall{{part}});
  }
}

void Run::release(Slot slot, Interval tasks) {
  ended_.clear();
  ledger_.release(tasks, slot, ended_);
  for (const Ledger::Holding& holding : ended_) hands_[slot].unqueue(holding.tasks);
}

void Run::fail(std::uint64_t task, const std::string& reason, Endpoint worker) {
  complete({task, task + 1}, nullptr);
  out_.note(Event::failed, spec_, {task, task + 1}, worker);
  failures_.add({task, task + 1}, reason);
}

void Run::overran(Slot slot, std::uint64_t task) {
  if (ledger_.done().intersects({task, task + 1})) return;
  const std::uint64_t attempts = spec_.settings.duplicates ? spec_.settings.attempts : 1;
  if (++overruns_[task] < std::min(attempts, lanes_[ledger_.segment(task).lane].workers)) return;
  fail(task, "it ran for longer than task_timeout", hands_[slot].worker);
}

void Run::leave(Slot slot) {
  Hand& hand = hands_[slot];
  for (const Interval tasks : hand.queue) out_.note(Event::lost, spec_, tasks, hand.worker);
  for (const Interval tasks : hand.unreported) release(slot, tasks);
  end_hand_over(hand);
  if (hand.ran > 0) --measured_;
  speed_sum_ -= hand.speed();
  hand.present = false;
  if (!hand.guest) {
    folded({});
    subtrees_.call_in();
  }
  if (outflow_.sink() == hand.worker) outflow_.set_sink({});
  if (resolver_ == hand.worker) resolver_.reset();
  hungry_.erase(slot);
  std::erase(askers_, slot);
  std::erase(watchers_, slot);
}

void Run::strike_off(Endpoint worker, bool lost) {
  if (lost) ++outcome_.stats.workers_lost;
  members_.erase({worker, worker + 1});
  for (Lane& lane : std::span(lanes_).subspan(1)) {
    if (contains(lane.binding.workers, worker) && --lane.workers == 0 && !awaits_guests(lane)) fail_lane(lane);
  }
  const bool needs_member = spec_.kind == RunKind::stream || is_restoring_;
  if (--lanes_[0].workers == 0 || (members_.empty() && needs_member)) call_off("every worker has left the run");
}

void Run::fail_lane(const Lane& lane, const std::string& detail) {
  if (is_restoring_) return;  // its tasks may have been done
  const std::string reason =
      fmt::format("it is bound to {}, where the pool has no worker{}", lane.binding.place, detail);
  for (const Interval bound : lane.binding.tasks) {
    for (const Interval tasks : ledger_.done().gaps(bound)) {
      complete(tasks, nullptr);
      failures_.add(tasks, reason);
    }
  }
}

void Run::call_off(const std::string& misuse, bool shortage) {
  if (called_off()) return;
  outcome_.misuse = misuse;
  outcome_.shortage = shortage;
}

std::vector<Endpoint> Run::workers() const {
  std::vector<Endpoint> present;
  for (const Hand& hand : hands_) {
    if (hand.present) present.push_back(hand.worker);
  }
  return present;
}

Outcome Run::take_outcome() {
  if (called_off()) return {.misuse = outcome_.misuse, .shortage = outcome_.shortage};
  outcome_.stats.tasks = ledger_.total();
  if (failures_.empty()) outcome_.subtrees = subtrees_.take();
  outcome_.failures = failures_.take();
  return std::move(outcome_);
}

}  // namespace plenum::sched
