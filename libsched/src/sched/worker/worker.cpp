#include "sched/worker/worker.hpp"

#include "base/pages.hpp"
#include "sched/protocol/value_list.hpp"
#include "sched/protocol/wire.hpp"

#include <plenum/error.hpp>

#include <algorithm>
#include <exception>
#include <utility>

namespace plenum::sched {

Worker::Worker(Spec spec, detail::Workload& work, Workbench bench)
    : spec_(std::move(spec)),
      work_(work),
      bench_(std::move(bench)),
      agenda_(spec_),
      recalls_read_(bench_.scratch.words[recalls_word]) {
  if (spec_.is_recorded) writes_.pass_touches_to(touches_);
}

Worker::Worker(Join join, detail::Workload& work, Workbench bench) : Worker(join.spec, work, std::move(bench)) {
  send(std::move(join));
}

void Worker::send(ToBroker message, base::Bytes writes) {
  write(buffer_, ToBroker(std::move(message)));
  send_in_pieces(buffer_, writes, bench_.piece_bytes, bench_.send);
  buffer_.clear();
}

std::optional<Progress> Worker::receive(base::Bytes bytes) {
  if (is_piece(bytes)) {
    if (const auto whole = arriving_.add(bytes)) return receive(*whole);
    send(More{});
    return {};
  }
  ToWorker message = read_to_worker(bytes);
  if (auto* outcome = std::get_if<Outcome>(&message)) {
    take_outcome(std::move(*outcome), bytes);
  } else if (left_) {
    return {};
  } else if (auto* grant = std::get_if<Grant>(&message)) {
    agenda_.take(*grant);
  } else if (const auto* recall = std::get_if<Recall>(&message)) {
    ++recalls_read_;
    agenda_.recall(*recall);
  } else if (const auto* settled = std::get_if<Settled>(&message)) {
    unsettled_ -= settled->bytes;
  } else if (auto* request = std::get_if<Fold>(&message)) {
    fold(std::move(*request));
  } else if (const auto* credit = std::get_if<Credit>(&message)) {
    debt_ -= credit->bytes;
  } else if (auto* delivery = std::get_if<Delivery>(&message)) {
    consume(std::move(*delivery));
  } else if (const auto* question = std::get_if<Resolve>(&message)) {
    resolve(*question);
  } else {
    return std::get<Progress>(message);
  }
  return {};
}

void Worker::take_outcome(Outcome outcome, base::Bytes values) {
  outcome.values.reserve(values.size());
  base::consume(values, bench_.piece_bytes,
                [&](base::Bytes piece) { outcome.values.insert(outcome.values.end(), piece.begin(), piece.end()); });
  outcome_ = std::move(outcome);
  writes_.clear();
}

void Worker::leave() {
  if (agenda_.has_run()) report();  // or others would run those tasks again
  left_ = true;
  send(Leave{});
}

std::uint64_t Worker::compute() {
  const Interval tasks = agenda_.next();
  const ValueList* items = agenda_.front().items.get();
  const std::uint64_t first_item = agenda_.front().first_item;
  std::atomic<std::uint64_t>& running = bench_.scratch.words[running_word];
  std::uint64_t done = 0;
  do {
    const std::uint64_t task = tasks.begin + done;
    const std::size_t values_before = values_.size();
    running = task + 1;
    if (is_recalled()) break;
    writes_.begin_task();
    if (bench_.recorder != nullptr) bench_.recorder->set_task(static_cast<std::int64_t>(task));
    try {
      work_.run(task, items != nullptr ? (*items)[first_item + done] : base::Bytes(), values_);
      if (const char* objection = writes_.objection) throw UsageError(objection);
    } catch (const std::exception& error) {
      fail(task, values_before, error.what());
    } catch (...) {
      fail(task, values_before, "it threw something that is not a std::exception");
    }
  } while (++done < tasks.size() && !slice_full());
  running.store(0, std::memory_order_relaxed);
  if (bench_.recorder != nullptr) bench_.recorder->set_task(trace::no_task);
  return done;
}

void Worker::fail(std::uint64_t task, std::size_t values_before, const char* reason) {
  values_.resize(values_before);
  writes_.discard_task();
  writes_.objection = nullptr;
  // If this slice commits, the reduce has no result; if it does not, none of it counts.
  work_.forget();
  failures_.add({task, task + 1}, reason);
}

void Worker::report() {
  agenda_.set_round_trip(Time(bench_.scratch.words[round_trip_word].load(std::memory_order_relaxed)));
  Report slice = agenda_.report();
  slice.subtrees = work_.flush();
  slice.failures = failures_.take();
  slice.touches = touches_.take();
  slice.values.swap(values_);
  if (spec_.is_metered()) debt_ += slice.values.size();
  std::size_t subtree_bytes = 0;
  for (const Subtree& tree : slice.subtrees) subtree_bytes += tree.value.size();
  awaits_fold_ = slice.awaits_fold = subtree_bytes > bench_.piece_bytes;
  if (awaits_fold_) agenda_.round_slices();
  unsettled_ += writes_.bytes().size();
  send(std::move(slice), writes_.bytes());
  writes_.clear();
}

void Worker::fold(Fold request) {
  if (request.answers) awaits_fold_ = false;
  if (request.subtrees.empty()) return;
  Fold answer;
  try {
    answer.subtrees = work_.fold(std::move(request.subtrees));
  } catch (...) {  // the same combination throws on every rank when the run ends
  }
  send(std::move(answer));
}

void Worker::resolve(const Resolve& question) {
  Resolved answer;
  try {
    answer.objects = bench_.resolve(question.objects);
  } catch (const UsageError& error) {
    answer.difference = error.what();
  }
  send(std::move(answer));
}

/// If the sink throws, the next one goes on from that result.
void Worker::consume(Delivery delivery) {
  const ValueList results(std::move(delivery.values), spec_.value_size);
  std::uint64_t position = 0;
  std::exception_ptr failure;
  if (bench_.recorder != nullptr) bench_.recorder->order(trace::Kind::acquire, trace::Tie::results, 0);
  try {
    for (const Interval tasks : delivery.tasks) {
      for (std::uint64_t task = tasks.begin; task < tasks.end; ++task, ++position) {
        if (position >= delivery.consumed) work_.keep(task, results[position]);
      }
    }
  } catch (...) {
    failure = std::current_exception();
  }
  bench_.release();
  send(Consumed{position - delivery.consumed});
  if (failure) std::rethrow_exception(failure);
}

Failures Worker::conclude() {
  if (outcome_->shortage) throw ResourceError(outcome_->misuse);
  if (!outcome_->misuse.empty()) throw UsageError(outcome_->misuse);
  work_.forget();
  for (Subtree& tree : outcome_->subtrees) work_.absorb(Subtree(std::move(tree)));
  if (spec_.kind == RunKind::map) keep_results();
  return Failures(std::move(outcome_->failures));
}

void Worker::keep_results() {
  struct Stretch {
    Interval tasks;
    std::uint64_t position;
  };
  std::vector<Stretch> stretches;
  stretches.reserve(outcome_->order.size());
  std::uint64_t position = 0;
  for (const Interval tasks : outcome_->order)
    stretches.push_back({tasks, std::exchange(position, position + tasks.size())});
  std::ranges::sort(stretches, {}, [](const Stretch& stretch) { return stretch.tasks.begin; });

  const ValueList results(std::move(outcome_->values), spec_.value_size);
  for (const auto& [tasks, first] : stretches) {
    base::Wake wake(results[first].data());
    for (std::uint64_t i = 0; i < tasks.size(); ++i) {
      const base::Bytes result = results[first + i];
      wake.pass(result.data());
      work_.keep(tasks.begin + i, result);
    }
  }
}

}  // namespace plenum::sched
