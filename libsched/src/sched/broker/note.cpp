#include "sched/broker/note.hpp"

#include "sched/broker/range_set.hpp"

#include <fmt/format.h>

#include <limits>

namespace plenum::sched {

Signature signature_of(const Join& join) {
  const Spec& spec = join.spec;
  return {spec.kind, spec.tasks, spec.value_size, spec.value_type + spec.items, spec.task_type, spec.job};
}

std::string difference(const Signature& recorded, const Signature& now, bool is_same_build) {
  if (recorded.kind != now.kind || recorded.tasks != now.tasks) {
    return fmt::format("it was {}, and is now {}", describe_call({recorded.kind, recorded.tasks}),
                       describe_call({now.kind, now.tasks}));
  }
  if (recorded.value_size != now.value_size || recorded.value_type != now.value_type)
    return "it had other items, or results of another type";
  if (recorded.job != now.job) return fmt::format("it was of the job '{}', and is now of '{}'", recorded.job, now.job);
  if (recorded.task_type != now.task_type && is_same_build)
    return "it had another task (a run that every start needs belongs before the Checkpoint)";
  return {};
}

void Note::move_items_to(ItemStore& store) {
  const ValueList list(std::move(items), item_size);
  std::uint64_t position = 0;
  for (const Interval part : open) {
    const base::Bytes bytes = list.part({position, position + part.size()});
    store.add(part.begin, ValueList({bytes.begin(), bytes.end()}, item_size));
    position += part.size();
  }
}

void condense(detail::FunctionRef<std::optional<base::Bytes>()> next, detail::FunctionRef<void(base::Bytes)> emit) {
  constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();
  Note sum;
  RangeSet done, open;
  ItemStore items;
  SubtreeStore subtrees(unlimited);
  while (const std::optional<base::Bytes> bytes = next()) {
    auto note = base::expanded<Note>(*bytes);
    if (!note.results.empty()) {
      emit(*bytes);
      continue;
    }
    if (!note.pushed.empty()) {
      sum.pushed = {sum.pushed.empty() ? note.pushed.begin : sum.pushed.begin, note.pushed.end};
      sum.item_size = note.item_size;
      for (const Interval part : note.open) open.insert(part);
      note.move_items_to(items);
    }
    for (const Interval part : note.tasks) {
      done.insert(part);
      open.erase(part);
      items.drop(part);
    }
    subtrees.add(std::move(note.subtrees));
    sum.failures = std::move(note.failures);
  }
  done.erase(sum.pushed);
  sum.tasks = done.parts({0, unlimited});
  sum.open = open.parts(sum.pushed);
  for (const Interval part : sum.open) items.append_to(sum.items, part);
  sum.subtrees = subtrees.take();
  emit(base::compacted(sum));
}

}  // namespace plenum::sched
