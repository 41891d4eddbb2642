#pragma once

#include "sched/broker/range_set.hpp"
#include "sched/protocol/interval.hpp"
#include "sched/protocol/settings.hpp"

#include <cstdint>
#include <map>
#include <vector>

namespace plenum::sched {

/// A worker's position among those of one run.
using Slot = std::uint32_t;
/// A set of tasks with the same permitted workers. Any worker may run those of lane 0.
using LaneId = std::uint32_t;

/// Which tasks are unassigned, who holds copies of the assigned ones, and which are done.
///
/// A holder is active until it is told to give a task up, and passive from then until it answers. It counts as a copy
/// all along, since it may have started the task. A task that is not done is unassigned exactly when it has no active
/// holder and may be copied: it is no suspect, and has fewer than `attempts` copies, dead ones included, and without
/// `duplicates` no living one.
class Ledger {
 public:
  struct Holder {
    Slot slot;
    bool active;
  };
  struct Holding {
    Slot slot;
    Interval tasks;
  };
  /// Neighbouring tasks of one lane that have the same copies.
  struct Segment {
    std::uint64_t begin;
    LaneId lane;
    std::uint32_t deaths;
    std::vector<Holder> holders;
    bool suspect = false;  ///< the run hands it out by itself, with copy()
  };

  Ledger(const Settings& settings, LaneId lanes)
      : attempts_(settings.attempts), duplicates_(settings.duplicates), unassigned_(lanes) {}

  std::uint64_t total() const { return total_; }
  std::uint64_t unassigned() const { return unassigned_count_; }
  std::uint64_t unassigned(LaneId lane) const { return unassigned_[lane].size(); }
  const RangeSet& done() const { return done_; }
  /// The segment of an assigned task.
  const Segment& segment(std::uint64_t task) const { return segments_.upper_bound(task)->second; }
  bool may_copy(const Segment& segment) const {
    return !segment.suspect && segment.holders.size() + segment.deaths < attempts_ &&
           (duplicates_ || segment.holders.empty());
  }
  /// Whether tasks have become unassigned since the last call.
  bool take_refill();

  /// Adds unassigned tasks, in any order. In the end no number may be left out.
  void add(Interval tasks, LaneId lane);
  std::uint64_t lowest_unassigned(LaneId lane) const { return unassigned_[lane].front().begin; }
  /// Assigns the lane's lowest or highest unassigned interval, or `most` tasks of it.
  Interval assign(LaneId lane, std::uint64_t most, bool highest, Slot slot);
  /// Gives `slot` a copy of assigned tasks.
  void copy(Interval tasks, Slot slot);
  void make_passive(Interval tasks, Slot slot);
  /// Ends the slot's hold on any of these tasks, and adds what it held actively to `ended`.
  void release(Interval tasks, Slot slot, std::vector<Holding>& ended);
  /// Makes tasks done, none of which may be done yet, and adds all active holds on them to `ended`.
  void complete(Interval tasks, std::vector<Holding>& ended);
  /// Counts a death in a task if the slot holds it, and returns the task's deaths. Release the slot's tasks next.
  std::uint32_t charge(std::uint64_t task, Slot slot);
  /// For a task that has just been charged.
  void suspect(std::uint64_t task);

 private:
  using Segments = std::map<std::uint64_t, Segment>;  // by end

  template <class Visit>
  void visit(Interval tasks, Visit visit);
  void cut(std::uint64_t at);
  void set_unassigned(LaneId lane, Interval tasks, bool unassigned);
  bool reopen(Segments::iterator segment);

  std::uint32_t attempts_;
  bool duplicates_;
  std::vector<RangeSet> unassigned_;
  Segments segments_;
  RangeSet done_;
  std::uint64_t total_ = 0, unassigned_count_ = 0;
  bool refilled_ = false;
};

}  // namespace plenum::sched
