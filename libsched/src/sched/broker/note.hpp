#pragma once

// What the journal keeps of a run, beside its array writes. docs/state-format.md has the bytes.

#include "sched/broker/stores.hpp"

namespace plenum::detail {
void fields(auto& io, std::convertible_to<FailureList::Stretch> auto& failed) {
  io(failed.first, failed.count, failed.reason);
}
}  // namespace plenum::detail

namespace plenum::sched {

void fields(auto& io, std::convertible_to<Interval> auto& part) { io(part.begin, part.end); }

/// What a run must be for a record to be its own.
struct Signature {
  RunKind kind = RunKind::for_each;
  std::uint64_t tasks = 0, value_size = 0, value_type = 0;
  std::uint64_t task_type = 0;
  std::string job{};

  auto fields() { return std::tie(kind, tasks, value_size, value_type, task_type, job); }
};
Signature signature_of(const Join&);
/// Empty if there is none. Another build has other names for its types of tasks.
std::string difference(const Signature& recorded, const Signature& now, bool is_same_build);

/// What has happened in a run since its last note.
struct Note {
  Intervals tasks{};  ///< that have succeeded
  Blob results{};     ///< theirs, in that order
  std::vector<Subtree> subtrees{};
  Interval pushed{};  ///< the numbers of an explore's new items. They have succeeded too, but for those in `open`.
  Intervals open{};
  std::uint64_t item_size = 0;
  Blob items{};            ///< of those
  FailureList failures{};  ///< all of them, in the last note of a run that has finished

  auto fields() { return std::tie(tasks, results, subtrees, pushed, open, item_size, items, failures); }
  void check() const { check_results(subtrees, failures); }

  /// Takes the open items out of the note.
  void move_items_to(ItemStore&);
};

/// A dsm::Condenser.
void condense(detail::FunctionRef<std::optional<base::Bytes>()> next, detail::FunctionRef<void(base::Bytes)> emit);

}  // namespace plenum::sched
