#include "sched/worker/agenda.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace plenum::sched {
namespace {

/// A worker asks for its next chunk when it has this much work left, so that the chunk arrives while it computes.
constexpr double lookahead_seconds = 2e-3;
/// Quick tasks run in strides of about this length, which hides the cost of reading the clock.
constexpr double stride_seconds = 20e-6;
/// The limit matters when slow tasks follow quick ones.
constexpr std::uint64_t longest_stride = 32;

}  // namespace

void Agenda::take(Grant& grant) {
  std::shared_ptr<const ValueList> items;
  if (explores_) items = std::make_shared<ValueList>(std::move(grant.items), item_size_);
  std::uint64_t position = 0;
  for (const Interval tasks : grant.tasks) {
    queue_.push_back({tasks, items, position, chunks_, grant.copy});
    position += tasks.size();
  }
  queued_ += position;
  ++chunks_;
  asked_ = false;
  // Copies may be of tasks that have held up another worker.
  if (grant.copy) stride_ = 1;
}

void Agenda::recall(const Recall& recall) {
  for (const Interval recalled : recall.tasks) {
    for (auto it = queue_.begin(); it != queue_.end();) {
      const Interval part = overlap(recalled, it->tasks);
      if (part.empty()) {
        ++it;
        continue;
      }
      extend(slice_.released, part);
      queued_ -= part.size();
      Batch before = *it;
      before.tasks.end = part.begin;
      it->first_item += part.end - it->tasks.begin;
      it->tasks.begin = part.end;
      if (it->tasks.empty()) it = queue_.erase(it);
      if (!before.tasks.empty()) it = queue_.insert(it, std::move(before));
    }
  }
}

void Agenda::ran(std::uint64_t tasks, Time busy) {
  Batch& batch = queue_.front();
  extend(slice_.ran, {batch.tasks.begin, batch.tasks.begin + tasks});
  batch.tasks.begin += tasks;
  batch.first_item += tasks;
  if (batch.tasks.empty()) queue_.pop_front();
  queued_ -= tasks;
  slice_.busy += busy;

  task_seconds_ = in_seconds(std::max(busy, Time(1))) / static_cast<double>(tasks);
  const auto fitting = static_cast<std::uint64_t>(stride_seconds / task_seconds_);
  stride_ = std::clamp<std::uint64_t>(fitting, 1, singly_ ? 1 : std::min(2 * stride_, longest_stride));
}

/// Enough tasks to outlast an answer, which is read only between two of them. Where the wait is a small part of a task,
/// holding one back from idle workers would cost more.
std::uint64_t Agenda::appetite() const {
  constexpr double margin = 1.25, least_loss = 0.02;
  if (task_seconds_ == 0 || round_trip_ < std::max(lookahead_seconds / 2, least_loss * task_seconds_)) return 0;
  return static_cast<std::uint64_t>(std::ceil((margin * round_trip_ + lookahead_seconds) / task_seconds_)) + 1;
}

bool Agenda::should_ask() const {
  if (asked_) return false;
  if (queue_.empty() || queued_ < appetite()) return true;
  const bool last_chunk = queue_.front().chunk + 1 == chunks_;
  return last_chunk && task_seconds_ > 0 && task_seconds_ * static_cast<double>(queued_) < lookahead_seconds;
}

bool Agenda::may_end_slice() const {
  if (!rounds_ || slice_.ran.empty() || queue_.empty()) return true;
  return slice_.ran.back().end % std::bit_floor(slice_.ran.back().size()) == 0;
}

bool Agenda::report_due() const {
  const bool slice_over = !slice_.ran.empty() && (singly_ || queue_.empty() || slice_.busy >= slice_time);
  return !slice_.released.empty() || ((slice_over || should_ask()) && may_end_slice());
}

Report Agenda::report() {
  slice_.wants_more = should_ask();
  slice_.appetite = appetite();
  asked_ = asked_ || slice_.wants_more;
  return std::exchange(slice_, {});
}

}  // namespace plenum::sched
