#include "trace/report/task_set.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

std::uint64_t end_of_tasks(std::uint64_t first, std::uint64_t count) { return first + std::min(count, ~first); }

}  // namespace

void TaskSet::add(std::uint64_t first, std::uint64_t count) {
  std::uint64_t end = end_of_tasks(first, count);
  if (end == first) return;
  auto next = ends_.upper_bound(first);
  if (next != ends_.begin() && std::prev(next)->second >= first) first = (--next)->first;
  for (; next != ends_.end() && next->first <= end; next = ends_.erase(next)) end = std::max(end, next->second);
  ends_.emplace_hint(next, first, end);
}

void TaskSet::add(const TaskSet& other) {
  for (const auto& [first, end] : other.ends_) add(first, end - first);
}

TaskSet TaskSet::within(std::uint64_t first, std::uint64_t count) const {
  const std::uint64_t end = end_of_tasks(first, count);
  TaskSet part;
  auto range = ends_.upper_bound(first);
  if (range != ends_.begin() && std::prev(range)->second > first) --range;
  for (; range != ends_.end() && range->first < end; ++range) {
    const std::uint64_t from = std::max(first, range->first);
    part.add(from, std::min(end, range->second) - from);
  }
  return part;
}

TaskSet TaskSet::without(const TaskSet& other) const {
  TaskSet rest;
  for (const auto& [first, end] : ends_) {
    std::uint64_t from = first;
    for (const auto& [gap, gap_end] : other.within(first, end - first).ends_) {
      rest.add(from, gap - from);
      from = gap_end;
    }
    rest.add(from, end - from);
  }
  return rest;
}

std::uint64_t TaskSet::size() const {
  std::uint64_t tasks = 0;
  for (const auto& [first, end] : ends_) tasks += end - first;
  return tasks;
}

std::string TaskSet::text() const {
  constexpr std::size_t most_ranges = 16;
  std::string text;
  std::size_t listed = 0;
  for (const auto& [first, end] : ends_) {
    if (listed == most_ranges && ends_.size() > listed + 1)
      return fmt::format("{} and {} more ranges", text, format_count(ends_.size() - listed));
    text += fmt::format("{}{}", listed++ > 0 ? ", " : "", first);
    if (end - first > 1) text += fmt::format("-{}", end - 1);
  }
  return text;
}

}  // namespace plenum::trace
