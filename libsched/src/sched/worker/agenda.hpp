#pragma once

#include "sched/protocol/messages.hpp"
#include "sched/protocol/value_list.hpp"

#include <cstdint>
#include <deque>
#include <memory>

namespace plenum::sched {

/// A worker's side of the protocol in one run: which tasks it runs next, and when it reports and asks for more.
class Agenda {
 public:
  /// Neighbouring tasks of one chunk.
  struct Batch {
    Interval tasks;
    std::shared_ptr<const ValueList> items;  ///< null but in an explore
    std::uint64_t first_item;
    std::uint64_t chunk;
    bool copy;
  };

  explicit Agenda(const Spec& spec)
      : explores_(spec.kind == RunKind::explore),
        singly_(spec.settings.task_timeout > Time::zero() && !spec.settings.duplicates),
        item_size_(spec.value_size) {}

  void take(Grant& grant);
  void recall(const Recall& recall);

  bool has_work() const { return !queue_.empty(); }
  /// Where the next tasks come from.
  const Batch& front() const { return queue_.front(); }
  /// As many of them as may run without a look at the clock and the inbox.
  Interval next() const { return {front().tasks.begin, front().tasks.begin + std::min(stride_, front().tasks.size())}; }
  /// The first `tasks` of them have run.
  void ran(std::uint64_t tasks, Time busy);

  /// How long an answer from the broker takes, if that is far away.
  void set_round_trip(Time time) { round_trip_ = in_seconds(time); }

  bool has_run() const { return !slice_.ran.empty(); }
  /// From now on a slice may have twice the tasks, so as to end at a round number. In a reduce it then has few
  /// subtrees.
  void round_slices() { rounds_ = true; }
  bool report_due() const;
  /// Ends the slice. The caller adds what its tasks produced.
  Report report();

 private:
  std::uint64_t appetite() const;
  bool should_ask() const;
  bool may_end_slice() const;

  bool explores_;
  bool singly_;  // a task that times out voids its whole slice, whose other tasks would then run twice
  std::uint64_t item_size_;
  std::deque<Batch> queue_;
  std::uint64_t queued_ = 0, chunks_ = 0;
  bool asked_ = true;  // a Join asks
  bool rounds_ = false;
  Report slice_;
  std::uint64_t stride_ = 1;
  double task_seconds_ = 0;  // as last measured
  double round_trip_ = 0;
};

}  // namespace plenum::sched
