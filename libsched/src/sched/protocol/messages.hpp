#pragma once

// What workers and the broker say to each other. A worker is in one run at a time, messages keep their order, and each
// Join is answered by exactly one Outcome, the last message of that run. So no message needs to name its run.

#include "base/corrupt.hpp"
#include "dsm/service/journal.hpp"
#include "sched/protocol/failure_log.hpp"
#include "sched/protocol/interval.hpp"
#include "sched/protocol/plugin.hpp"
#include "sched/protocol/settings.hpp"

#include <plenum/detail/workload.hpp>
#include <plenum/sched/late_workers.hpp>
#include <plenum/sched/results.hpp>

#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace plenum::detail {
constexpr RunKind last_of(RunKind /*tag*/) { return RunKind::stream; }
}  // namespace plenum::detail

namespace plenum::sched {

using detail::Blob;
using detail::RunKind;
using detail::Subtree;

/// A worker's address. A compute rank's is its rank in the world group.
using Endpoint = std::uint32_t;

/// The scratch word in which a worker keeps the number of its running task plus one, or 0 between tasks.
inline constexpr std::size_t running_word = 0;
/// The one in which its server counts the Recalls that it has passed on. A worker writes its task's number, and then
/// starts the task only if it has read that many. The server counts, and then reads the number. So either the worker
/// sees the Recall or the server sees the task.
inline constexpr std::size_t recalls_word = 3;
/// The one in which a late worker finds how many nanoseconds a message takes to its server and back.
inline constexpr std::size_t round_trip_word = 4;

/// What all members must agree on.
struct Spec {
  RunKind kind = RunKind::for_each;
  std::uint64_t tasks = 0;       ///< or roots
  std::uint64_t value_size = 0;  ///< of a result or an item; 0 if each comes after its length
  std::uint64_t value_type = 0;
  std::uint64_t bindings = 0;  ///< a hash
  Settings settings{};
  std::string path{};  ///< with `serial`, the run's name in traces
  std::uint64_t serial = 0;
  std::string job{};            ///< empty unless late workers can run it
  std::uint64_t task_type = 0;  ///< a hash, if the run is resumable
  bool is_recorded = false;     ///< in the job's journal
  std::uint64_t items = 0;      ///< as Workload has it

  bool has_results() const { return kind == RunKind::map || kind == RunKind::stream; }
  /// Whether results go on from the broker, so that workers need Credit for them.
  bool is_metered() const { return kind == RunKind::stream || (kind == RunKind::map && is_recorded); }
  auto fields() {
    return std::tie(kind, tasks, value_size, value_type, bindings, settings, path, serial, job, task_type, is_recorded,
                    items);
  }
};

/// Such as "for_each with 10 tasks".
std::string describe_call(const Spec&);

/// Tasks that only some workers may run. Both lists are sorted.
struct Binding {
  Intervals tasks, workers;
  std::string place;
  std::string label{};  ///< of the late workers who may, when they come

  auto fields() { return std::tie(tasks, workers, place, label); }
};

/// Throws Corrupt unless each subtree could be one, and each failure has its reason.
void check_results(const std::vector<Subtree>& subtrees, const FailureList& failures);

// From a worker.

/// Asks for late workers.
struct Grow : Growth {
  auto fields() { return std::tie(spawned, from_daemons, label, registry, required); }
};

/// What late workers need to take part in a run.
struct Hiring {
  detail::JobCall call{};
  Plugin plugin{};
  Grow growth{};

  auto fields() { return std::tie(call, plugin, growth); }
};

/// Enters the group's next run, or opens it, and asks for a chunk.
struct Join {
  std::uint64_t group = 0;
  Intervals members{};  ///< sorted endpoints; the first one's server is the broker
  Spec spec{};
  std::vector<Binding> bindings{};
  Blob roots{};
  Hiring hiring{};
  dsm::WorkName name{};  ///< these three if it is recorded
  std::uint64_t stamp = 0;
  std::vector<dsm::Namesake> namesakes{};

  auto fields() { return std::tie(group, members, spec, bindings, roots, hiring, name, stamp, namesakes); }
  void check() const { base::require(!members.empty(), "a run has no members"); }
};

/// A slice, which commits whole or not at all. A worker accounts for each task that it was granted exactly once, in
/// `ran` or in `released`.
struct Report {
  Intervals ran{}, released{};
  Time busy{};
  bool wants_more = false;
  Blob values{};  ///< results in the order of `ran`, or pushed items
  std::vector<Subtree> subtrees{};
  FailureList failures{};
  bool awaits_fold = false;  ///< the subtrees are large, so it reports no more until a Fold answers
  std::uint64_t stage = 0;   ///< under which the worker's server keeps the slice's array writes; 0 if there are none
  /// In a recorded run, the elements that atomics have changed. The worker's server keeps all but one with the writes.
  std::vector<dsm::Touch> touches{};
  std::uint64_t appetite = 0;  ///< of a distant worker: how many tasks it runs while it waits for a chunk

  auto fields() {
    return std::tie(ran, released, busy, wants_more, values, subtrees, failures, awaits_fold, stage, touches, appetite);
  }
  void check() const { check_results(subtrees, failures); }
};

/// From the broker, committed subtrees to combine; from a worker, what became of them.
struct Fold {
  std::vector<Subtree> subtrees;
  bool answers = false;  ///< a Report that awaits it

  auto fields() { return std::tie(subtrees, answers); }
  void check() const { check_results(subtrees, {}); }
};

/// In a recorded run, a task is about to write to a variable. That must be known even if the task never commits, since
/// others may act on the value.
struct Writes {
  dsm::Touch variable{};
  bool is_foreign = false;  ///< or else: to anything at once that ranks outside the group may be writing too
  auto fields() { return std::tie(variable, is_foreign); }
};

/// Answers Resolve.
struct Resolved {
  Blob objects{};
  std::string difference{};
  auto fields() { return std::tie(objects, difference); }
};

/// The sink has had this many more results.
struct Consumed {
  std::uint64_t results = 0;
};

/// Asks for one Progress.
struct Watch {};
/// Gives up the run and all its tasks.
struct Leave {};
/// A late worker is in no run. An Invitation stands in for its Join.
struct Available {};
/// For the worker's server: a piece of the outcome has come, so there is room for another.
struct More {};

// From a worker's server, on its behalf.

/// The writes of a committed slice are visible everywhere.
struct Applied {
  std::uint64_t run = 0;
};
/// The worker has died in this task.
struct Crashed {
  std::uint64_t task = 0;
  bool timed_out = false;
  bool own_fault = false;  ///< it was not killed from outside
  auto fields() { return std::tie(task, timed_out, own_fault); }
};
/// The worker is in this task, and starts no other before it has read the Recall of `recalled`.
struct Halted {
  std::uint64_t task = 0;
  Intervals recalled{};

  auto fields() { return std::tie(task, recalled); }
};
/// The worker has been in this task for longer than task_timeout, and cannot be killed.
struct Overran {
  std::uint64_t task = 0;
};

using ToBroker = std::variant<Join, Report, Fold, Watch, Leave, Grow, Available, More, Applied, Crashed, Halted,
                              Overran, Writes, Resolved, Consumed>;

// To a worker.

struct Invitation {
  Spec spec;
  detail::JobCall call;

  auto fields() { return std::tie(spec, call); }
};

struct Grant {
  Intervals tasks{};
  Blob items{};
  bool copy = false;

  auto fields() { return std::tie(tasks, items, copy); }
};

/// Others have done these tasks or will do them, so the worker should release those that it has not started.
struct Recall {
  Intervals tasks;
  bool awaited = false;  ///< no one else gets them until the worker, or its server, has said which those are

  auto fields() { return std::tie(tasks, awaited); }
};

struct Progress {
  std::uint64_t done = 0, total = 0;
};

/// For the worker's server: apply the staged writes and answer with Applied, or drop them.
struct Verdict {
  std::uint64_t stage = 0, run = 0;
  bool commit = false;
  dsm::RecordId record{};
  auto fields() { return std::tie(stage, run, commit, record); }
};

/// Asks a member to find the objects that an earlier launch's tasks wrote to.
struct Resolve {
  std::vector<dsm::StoredObject> objects;
  auto fields() { return std::tie(objects); }
};

/// Results for a stream's sink.
struct Delivery {
  Intervals tasks{};
  Blob values{};
  std::uint64_t consumed = 0;  ///< the first so many, by an earlier sink
  auto fields() { return std::tie(tasks, values, consumed); }
};

/// There is room for this many more bytes of the worker's results. It starts with `first`.
struct Credit {
  static constexpr std::uint64_t first = std::uint64_t{2} << 20;
  std::uint64_t bytes = 0;
};

/// From the worker's server: it no longer holds this many bytes of the worker's writes.
struct Settled {
  std::uint64_t bytes = 0;
};

struct Outcome {
  Intervals order{};                ///< the tasks whose results are in `values`
  Blob values{};                    ///< not a field: it follows the message
  std::vector<Subtree> subtrees{};  ///< sorted
  FailureList failures{};           ///< sorted
  PoolStats stats{};
  std::string misuse{};   ///< if not empty, why the run was called off
  bool shortage = false;  ///< whether that was for want of workers

  auto fields() { return std::tie(order, subtrees, failures, stats, shortage, misuse); }
  void check() const { check_results(subtrees, failures); }
};

using ToWorker =
    std::variant<Invitation, Grant, Recall, Fold, Progress, Verdict, Settled, Outcome, Resolve, Delivery, Credit>;

}  // namespace plenum::sched
