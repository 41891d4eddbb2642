#pragma once

#include "base/buffer.hpp"
#include "dsm/service/service.hpp"
#include "sched/protocol/wire.hpp"
#include "sched/worker/agenda.hpp"
#include "sched/worker/task_log.hpp"
#include "trace/record/recorder.hpp"

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace plenum::sched {

/// What a worker's tasks touch beside the workload.
struct Workbench {
  dsm::Scratch& scratch;  ///< see running_word and recalls_word
  std::function<void(base::Bytes)> send;
  trace::Recorder* recorder = nullptr;
  std::size_t piece_bytes = usual_piece_bytes;
  /// As the Port's calls. The objects stay for as long as the function does.
  std::function<void()> release = [] {};
  std::function<Blob(const std::vector<dsm::StoredObject>&)> resolve{};
};

/// One rank's part in one run. It neither waits nor reads a clock: its driver feeds it messages, lets it compute and
/// tells it how long that took.
class Worker {
 public:
  /// For a run that it has been invited to.
  Worker(Spec spec, detail::Workload& work, Workbench bench);
  /// Joins the run.
  Worker(Join join, detail::Workload& work, Workbench bench);

  /// Returns the progress, if that is what the message was.
  std::optional<Progress> receive(base::Bytes message);
  /// Asks for the first chunk of a run that it has been invited to.
  void begin() { send(Report{.wants_more = true}); }
  /// Asks for the next Progress.
  void watch() { send(Watch{}); }
  /// Stops computing. The outcome still comes, and may be empty.
  void leave();
  void grow(const Growth& growth) { send(Grow{growth}); }

  /// Whether it has tasks, room for what they produce, and no Recall to read first.
  bool can_compute() const {
    return !left_ && agenda_.has_work() && unsettled_ < most_unsettled && debt_ < Credit::first && !slice_full() &&
           !is_recalled();
  }
  const Agenda& agenda() const { return agenda_; }
  /// Where the tasks' array writes must go.
  TaskLog& writes() { return writes_; }
  /// Runs the next few tasks and returns their number, which may be 0. Call computed() next.
  std::uint64_t compute();
  void computed(std::uint64_t tasks, Time busy) {
    if (tasks > 0) agenda_.ran(tasks, busy);
  }

  bool report_due() const { return !left_ && !awaits_fold_ && (agenda_.report_due() || slice_full()); }
  void report();

  bool finished() const { return outcome_.has_value(); }
  const PoolStats& stats() const { return outcome_->stats; }
  /// Gives the run's results to the workload and returns its failures. Throws if the run was called off.
  Failures conclude();

 private:
  static constexpr std::uint64_t slice_bytes = std::uint64_t{4} << 20;
  static constexpr std::uint64_t slice_values = std::uint64_t{256}
                                                << 10;  ///< the broker may get every worker's at once
  static constexpr std::uint64_t most_unsettled = std::uint64_t{32} << 20;

  bool slice_full() const { return values_.size() >= slice_values || writes_.size() >= slice_bytes; }
  bool is_recalled() const { return bench_.scratch.words[recalls_word].load() > recalls_read_; }
  void send(ToBroker message, base::Bytes writes = {});
  void take_outcome(Outcome outcome, base::Bytes values);
  void fail(std::uint64_t task, std::size_t values_before, const char* reason);
  void fold(Fold request);
  void resolve(const Resolve&);
  void consume(Delivery);
  void keep_results();

  Spec spec_;
  detail::Workload& work_;
  Workbench bench_;
  Agenda agenda_;
  Blob values_;
  TaskLog writes_;
  Touches touches_{spec_.path, [this](const Writes& news) { send(news); }};
  FailureLog failures_;
  std::uint64_t unsettled_ = 0, debt_ = 0, recalls_read_;
  bool left_ = false, awaits_fold_ = false;
  Assembly arriving_;
  std::optional<Outcome> outcome_;
  base::Buffer buffer_;
};

}  // namespace plenum::sched
