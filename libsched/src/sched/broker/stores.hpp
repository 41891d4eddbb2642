#pragma once

// What the broker keeps for a run beside its ledger. It never looks inside a value.

#include "sched/protocol/messages.hpp"
#include "sched/protocol/value_list.hpp"

#include <cstdint>
#include <map>
#include <vector>

namespace plenum::sched {

/// The items of the tasks of an explore that are not done.
class ItemStore {
 public:
  /// The items become the tasks from `first` on.
  void add(std::uint64_t first, ValueList items);
  void append_to(Blob& out, Interval tasks) const;
  /// Call it once for each task.
  void drop(Interval tasks);

 private:
  struct Batch {
    std::uint64_t first, wanted;
    ValueList items;
  };
  std::map<std::uint64_t, Batch> batches_;  // by end
};

/// The committed subtrees of a reduce. Only workers can combine them, so one is asked to whenever they have piled up.
class SubtreeStore {
 public:
  explicit SubtreeStore(std::uint64_t budget) : budget_(budget), fold_at_(budget) {}

  void add(std::vector<Subtree> trees);
  bool are_large() const { return bytes_ > trees_.size() * budget_ / 16; }
  bool wants_fold() const { return bytes_ > fold_at_ && trees_.size() > 1; }
  /// Whether so much waits for a fold that no more leaves should come.
  bool overfull() const { return folding_ && bytes_ > 8 * budget_; }
  /// Those that can be combined, and that no worker has been asked to. The store keeps its own, in case the worker
  /// never answers.
  std::vector<Subtree> start_fold();
  void end_fold(std::vector<Subtree> trees);
  /// A worker that may have owed a fold has left.
  void call_in();
  std::vector<Subtree> take();
  /// Those that it has got since the last call. It then wants a fold, which keeps a journal short.
  std::vector<Subtree> news();

 private:
  struct Kept : Subtree {
    bool lent = false, is_new = true;
  };
  std::map<std::uint64_t, Kept> trees_;  // by end
  std::uint64_t bytes_ = 0, budget_, fold_at_;
  bool folding_ = false;
};

}  // namespace plenum::sched
