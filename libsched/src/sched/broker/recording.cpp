// How a run is recorded in the job's journal, and restored from it.
//
// A run that has an inherited record hands out nothing until that is back. A member finds its objects, the keepers
// apply its writes, and its notes complete tasks as reports would.

#include "sched/broker/run.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace plenum::sched {

void Run::start_recording(dsm::Journal& journal, const Join& opening) {
  is_restoring_ = chronicle_.emplace(journal, opening).inherited().has_value();
  if (const std::string how = chronicle_->difference(); !how.empty()) refuse_record(how);
}

void Run::refuse_record(const std::string& difference) {
  call_off(fmt::format("run {} of '{}' is not the one that the job's state has: {}; to start afresh, add resume=never",
                       spec_.serial, spec_.path, difference));
}

void Run::resolved(const Resolved& answer) {
  if (!answer.difference.empty()) return refuse_record(answer.difference);
  if (!called_off())
    replay_ = chronicle_->journal().replay(*chronicle_->inherited(), answer.objects, chronicle_->record());
}

void Run::restore() {
  if (!replay_) {
    const auto member = std::ranges::find_if(hands_, [](const Hand& hand) { return hand.present && !hand.guest; });
    if (called_off() || resolver_ || member == hands_.end()) return;
    resolver_ = member->worker;
    return out_.send(member->worker, Resolve{chronicle_->inherited()->objects});
  }
  std::string fault;
  while (called_off() || !is_backed_up()) {
    const std::optional<Blob> note = replay_->next_note();
    if (!note) break;
    try {
      if (!called_off() && fault.empty()) restore(base::expanded<Note>(*note));
    } catch (const base::Corrupt& error) {
      fault = error.what();
    }
  }
  if (fault.empty()) fault = replay_->fault();
  if (!fault.empty())
    call_off(fmt::format("cannot restore a run of '{}': {}; start the job again", spec_.path, fault), true);
  if (!replay_->is_done()) return;
  replay_.reset();
  if (called_off()) return;
  is_restoring_ = false;
  fail_empty_lanes();
}

void Run::restore(Note note) {
  const auto check = [this](Interval tasks) {
    base::require(!tasks.empty() && tasks.end <= ledger_.total() && !ledger_.done().intersects(tasks),
                  "its record has tasks that it lacks, or has them twice");
    complete(tasks, nullptr);
  };
  if (!note.pushed.empty()) {
    base::require(note.pushed.begin == ledger_.total(), "its record has items out of order");
    ledger_.add(note.pushed, 0);
    RangeSet open;
    for (const Interval part : note.open) open.insert(part);
    std::ranges::copy(open.gaps(note.pushed), std::back_inserter(note.tasks));
    note.move_items_to(items_);
  }
  std::ranges::for_each(note.tasks, check);
  if (spec_.kind == RunKind::reduce) subtrees_.add(std::move(note.subtrees));
  succeed(note.tasks, std::move(note.results), false);
  if (!chronicle_->inherited()->is_whole) return;  // its failed tasks get another chance
  for (const auto& failed : note.failures.stretches) {
    check({failed.first, failed.end()});
    failures_.add({failed.first, failed.end()}, note.failures.reasons[failed.reason]);
  }
}

/// A failure in a reduce takes other tasks' results with it.
void Run::write_record(FailureList failures) {
  if (spec_.kind == RunKind::reduce && !failures_.empty()) chronicle_->abandon();
  if (!is_restoring_) chronicle_->write(ledger_.total(), items_, subtrees_, std::move(failures));
}

void Run::release_verdicts() {
  for (const auto& [worker, verdict] : std::exchange(held_verdicts_, {})) out_.send(worker, verdict);
}

void Run::on_cut() {
  release_verdicts();
  write_record();
}

void Run::tend_record() {
  dsm::Journal& journal = chronicle_->journal();
  if (journal.is_cutting()) return;
  release_verdicts();
  if (has_all_committed() && chronicle_->record()) {
    write_record(FailureLog(failures_).take());
    chronicle_->close(called_off()        ? dsm::Closure::broken_off
                      : failures_.empty() ? dsm::Closure::whole
                                          : dsm::Closure::with_failures);
  } else if (chronicle_->has_news() && !is_restoring_) {
    journal.ask_for_cut();
  }
}

}  // namespace plenum::sched
