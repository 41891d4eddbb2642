#include "sched/worker/worker.hpp"

#include "sched/protocol/value_list.hpp"
#include "sched/protocol/wire.hpp"

#include <plenum/error.hpp>

#include <algorithm>
#include <exception>
#include <utility>

namespace plenum::sched {

Worker::Worker(Spec spec, detail::Workload& work, Workbench bench)
    : spec_(std::move(spec)), work_(work), bench_(std::move(bench)), agenda_(spec_) {
  bench_.writes.log.clear();
}

Worker::Worker(Join join, detail::Workload& work, Workbench bench) : Worker(join.spec, work, std::move(bench)) {
  send(std::move(join));
}

void Worker::send(const ToBroker& message, dsm::Bytes writes) {
  write(buffer_, message);
  buffer_.append(writes);
  bench_.send(buffer_);
  buffer_.clear();
}

std::optional<Progress> Worker::receive(dsm::Bytes bytes) {
  ToWorker message = read_to_worker(bytes);
  if (auto* outcome = std::get_if<Outcome>(&message)) {
    outcome_ = std::move(*outcome);
    bench_.writes.log.clear();
  } else if (left_) {
    return {};
  } else if (auto* grant = std::get_if<Grant>(&message)) {
    agenda_.take(*grant);
  } else if (const auto* recall = std::get_if<Recall>(&message)) {
    agenda_.recall(*recall);
  } else if (const auto* settled = std::get_if<Settled>(&message)) {
    unsettled_ -= settled->bytes;
  } else if (const auto* request = std::get_if<Fold>(&message)) {
    fold(*request);
  } else {
    return std::get<Progress>(message);
  }
  return {};
}

void Worker::leave() {
  left_ = true;
  send(Leave{});
}

std::uint64_t Worker::compute() {
  const Interval tasks = agenda_.next();
  const ValueList* items = agenda_.front().items.get();
  const std::uint64_t first_item = agenda_.front().first_item;
  std::uint64_t done = 0;
  do {
    const std::uint64_t task = tasks.begin + done;
    const std::size_t values_before = values_.size();
    bench_.running.store(task + 1, std::memory_order_relaxed);
    bench_.writes.begin_task();
    if (bench_.recorder != nullptr) bench_.recorder->set_task(static_cast<std::int64_t>(task));
    try {
      work_.run(task, items != nullptr ? (*items)[first_item + done] : dsm::Bytes(), values_);
    } catch (const std::exception& error) {
      fail(task, values_before, error.what());
    } catch (...) {
      fail(task, values_before, "it threw something that is not a std::exception");
    }
  } while (++done < tasks.size() && !slice_full());
  bench_.running.store(0, std::memory_order_relaxed);
  if (bench_.recorder != nullptr) bench_.recorder->set_task(trace::no_task);
  return done;
}

void Worker::fail(std::uint64_t task, std::size_t values_before, const char* reason) {
  values_.resize(values_before);
  bench_.writes.discard_task();
  // If this slice commits, the reduce has no result; if it does not, none of it counts.
  work_.forget();
  failures_.push_back({task, reason});
}

void Worker::report() {
  ToBroker message = agenda_.report();
  auto& slice = std::get<Report>(message);
  slice.subtrees = work_.flush();
  slice.failures = std::exchange(failures_, {});
  slice.values.swap(values_);
  unsettled_ += bench_.writes.log.size();
  send(message, bench_.writes.log);
  bench_.writes.log.clear();
  slice.values.swap(values_);
  values_.clear();
}

void Worker::fold(const Fold& request) {
  // The open slice's subtrees are not committed, and must not mix with these.
  report();
  try {
    for (const Subtree& tree : request.subtrees) work_.absorb(tree);
  } catch (...) {
    // The same combination throws on every rank when the run ends.
    work_.forget();
  }
  send(Fold{work_.flush()});
}

std::vector<TaskFailure> Worker::conclude() {
  if (outcome_->shortage) throw ResourceError(outcome_->misuse);
  if (!outcome_->misuse.empty()) throw UsageError(outcome_->misuse);
  work_.forget();
  for (const Subtree& tree : outcome_->subtrees) work_.absorb(tree);
  if (spec_.kind == RunKind::map) keep_results();
  std::vector<TaskFailure> failures;
  failures.reserve(outcome_->failures.size());
  for (Failure& failure : outcome_->failures) failures.push_back({failure.task, std::move(failure.reason)});
  return failures;
}

void Worker::keep_results() {
  struct Stretch {
    Interval tasks;
    std::uint64_t position;
  };
  const std::vector<Failure>& failures = outcome_->failures;
  std::vector<Stretch> stretches;
  std::uint64_t position = 0;
  for (Interval tasks : outcome_->order) {
    auto failure = std::ranges::lower_bound(failures, tasks.begin, {}, &Failure::task);
    while (!tasks.empty()) {
      const std::uint64_t end = failure != failures.end() ? std::min((failure++)->task, tasks.end) : tasks.end;
      if (tasks.begin < end) stretches.push_back({{tasks.begin, end}, position});
      position += end - tasks.begin;
      tasks.begin = end + 1;
    }
  }
  std::ranges::sort(stretches, {}, [](const Stretch& stretch) { return stretch.tasks.begin; });

  const ValueList results(std::move(outcome_->values), spec_.value_size);
  for (const auto& [tasks, first] : stretches) {
    for (std::uint64_t i = 0; i < tasks.size(); ++i) work_.keep(tasks.begin + i, results[first + i]);
  }
}

}  // namespace plenum::sched
