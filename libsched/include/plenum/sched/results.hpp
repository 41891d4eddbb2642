#pragma once

#include <plenum/error.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace plenum {

/// A task that had no effect, and why.
struct TaskFailure {
  std::size_t task;
  std::string reason;
};

/// Some tasks of a run failed. All the others took effect, and the pool stays usable.
struct TasksFailed : Error {
  using Error::Error;
  explicit TasksFailed(std::vector<TaskFailure> failures);

  /// In the order of the tasks.
  const std::vector<TaskFailure>& failures() const { return *failures_; }

 private:
  std::shared_ptr<const std::vector<TaskFailure>> failures_ = std::make_shared<std::vector<TaskFailure>>();
};

/// What happened in one run. Every member sees the same figures.
struct PoolStats {
  std::size_t tasks;           ///< failed ones and pushed items included
  std::size_t chunks;          ///< of unassigned tasks
  std::size_t duplicates;      ///< extra copies of tasks that were handed out, less those given up unstarted
  std::size_t workers_lost;    ///< found to be lost while the run was going on
  std::size_t workers_joined;  ///< from outside the group
};

/// The results of a run in which tasks may fail: a failed task has no value.
template <class R>
struct Partial {
  std::vector<std::optional<R>> values;
  std::vector<TaskFailure> failures;
};

template <class F>
using ResultOf = std::decay_t<std::invoke_result_t<F, std::size_t>>;

}  // namespace plenum
