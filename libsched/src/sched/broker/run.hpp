#pragma once

#include "sched/broker/chronicle.hpp"
#include "sched/broker/hand.hpp"
#include "sched/broker/ledger.hpp"
#include "sched/broker/outbox.hpp"
#include "sched/broker/outflow.hpp"
#include "sched/broker/policy.hpp"
#include "sched/broker/stores.hpp"
#include "sched/protocol/messages.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace plenum::sched {

/// One run of a pool: hands out its tasks and decides which copies commit. Call advance() after each other change.
class Run {
 public:
  /// `absent` are the members that have left already.
  Run(std::uint64_t id, Join& opening, const std::vector<Endpoint>& absent, const Limits&, Outbox&, dsm::Journal*);

  /// A member has sent this, and enters next.
  void greet(const Join& join) {
    if (chronicle_) chronicle_->compare(join);
  }
  Slot enter(Endpoint worker, Time now);
  /// Enters a worker that is no member. It runs the tasks that are bound to one of its labels, or not at all.
  Slot admit(Endpoint guest, const std::vector<std::string>& labels, Time now);
  /// Throws Corrupt unless a guest could have made this report.
  void vet(Slot, const Report& report) const;
  void report(Slot, Report& report, Time now);
  void folded(Fold fold);
  void watch(Slot slot) { watchers_.push_back(slot); }
  void applied() { --unapplied_; }
  void consumed(const Consumed& news) { outflow_.consumed(news.results); }
  void writes(const Writes& news) {
    if (chronicle_) chronicle_->add(news);
  }
  void resolved(const Resolved&);
  /// As dsm::JournalUser's, for a recorded run.
  void on_cut();
  bool is_still() const { return unapplied_ == held_verdicts_.size(); }
  void crashed(Slot, const Crashed&);
  void halted(Slot, const Halted&);
  void overran(Slot, std::uint64_t task);
  bool idles(Slot slot) const { return hands_[slot].owed == 0 && hungry_.contains(slot); }
  /// Takes back all that a worker holds.
  void leave(Slot);
  /// A guest, or a member whether it has entered or not, will do no more tasks.
  void strike_off(Endpoint worker, bool lost);
  void call_off(const std::string& misuse, bool shortage = false);

  const Spec& spec() const { return spec_; }
  std::uint64_t tasks_done() const { return ledger_.done().size(); }
  const Hiring& hiring() const { return hiring_; }
  void grow(const Grow& growth);
  /// Whether it hands out nothing until a guest has come.
  bool held() const { return held_ && !called_off(); }
  bool has_guests() const;
  /// If all the tasks that are left wait for guests who are absent, their labels.
  std::vector<std::string> postponed() const;
  /// Fails the tasks that wait for a label.
  void give_up(const std::string& label, const std::string& reason);

  /// Hands out what it can, and does what has come due.
  void advance(Time now);
  Time deadline() const { return std::min(review_at_, watchers_.empty() ? never : progress_at_); }

  /// Whether all tasks are done, their writes visible, and their results consumed and recorded.
  bool finished() const {
    return has_all_committed() && (called_off() || outflow_.empty()) && (!chronicle_ || chronicle_->is_closed());
  }
  std::vector<Endpoint> workers() const;
  Outcome take_outcome();

 private:
  struct Lane {
    Binding binding;
    std::uint64_t workers;
    Chunker chunker;
  };

  struct Death {
    Endpoint worker;
    bool timed_out;
  };

  // run.cpp
  bool called_off() const { return !outcome_.misuse.empty(); }
  bool has_tasks_left() const { return !called_off() && (is_restoring_ || ledger_.done().size() < ledger_.total()); }
  bool has_all_committed() const { return unapplied_ == 0 && !replay_ && !has_tasks_left(); }
  void push_items(Blob items);
  void commit(Slot, Report& report);
  void succeed(const Intervals& tasks, Blob results, bool has_touches);
  void fail_empty_lanes();
  void complete(Interval tasks, const Hand* finisher);
  void release(Slot, Interval tasks);
  void fail(std::uint64_t task, const std::string& reason, Endpoint worker);
  void fail_lane(const Lane& lane, const std::string& detail = {});
  void ask_for_fold(const Hand& reporter, bool awaited);
  bool awaits_guests(const Lane& lane) const { return !lane.binding.label.empty() && !spec_.job.empty(); }

  // results.cpp
  void keep_results(const Intervals& tasks, Blob values);
  bool is_backed_up() const;
  void charge(Slot, std::uint64_t bytes);
  void pass_results_on();

  // recording.cpp
  void start_recording(dsm::Journal&, const Join& opening);
  void refuse_record(const std::string& difference);
  void restore();
  void restore(Note);
  void write_record(FailureList = {});
  void release_verdicts();
  void tend_record();

  // dispatch.cpp
  void feed(Time now);
  bool serve(Slot, Time now);
  std::uint64_t allowance(const Hand& hand) const;
  void grant(Slot, Intervals tasks, bool copy, Time now);
  void set_speed(Hand& hand, std::uint64_t tasks, Time busy);
  double mean_speed() const { return measured_ > 0 ? speed_sum_ / static_cast<double>(measured_) : 0; }

  // reissue.cpp
  void review(Time now);
  Time due(const Hand& hand) const;
  std::uint64_t spare(const Hand& hand, Time now) const;
  bool take_over(Slot idle, Slot busy, Time now);
  bool race(Slot idle, Slot busy, Time now);

  // hand_over.cpp
  void ask_to_hand_over(Slot idle, Slot busy, Intervals tasks);
  void end_hand_over(Hand& holder);

  // suspects.cpp
  void try_suspects(Time now);
  bool try_suspect(std::uint64_t task, Time now);

  std::uint64_t id_;
  Spec spec_;
  Hiring hiring_;
  bool held_;
  Outbox& out_;
  Ledger ledger_;
  std::vector<Lane> lanes_;
  std::vector<Hand> hands_;
  ItemStore items_;
  SubtreeStore subtrees_;
  Outcome outcome_;
  FailureLog failures_;
  std::map<std::uint64_t, Death> suspects_;  // and the last that each has caused
  RangeSet members_;                         // that are left

  Outflow outflow_;
  const std::uint64_t streamed_bytes_;
  std::vector<Slot> debtors_;

  std::optional<Chronicle> chronicle_;
  std::vector<std::pair<Endpoint, Verdict>> held_verdicts_;  // until the journal's cut is over
  bool is_restoring_ = false;
  std::optional<Endpoint> resolver_;
  std::unique_ptr<dsm::Replay> replay_;

  std::set<Slot> hungry_;     // have asked, and got nothing yet
  std::vector<Slot> askers_;  // since the last advance()
  std::vector<Slot> watchers_;
  std::map<std::uint64_t, std::uint64_t> overruns_;  // copies, by task
  std::vector<Ledger::Holding> ended_;               // reused
  std::uint64_t unapplied_ = 0;
  std::uint64_t measured_ = 0;
  double speed_sum_ = 0;
  Time review_at_ = never, next_review_{}, progress_at_{};
};

}  // namespace plenum::sched
