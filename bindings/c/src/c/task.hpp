#pragma once

#include "c/errors.hpp"

#include <plenum/detail/workload.hpp>

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace plenum::c {

/// What calls leave for the end of their task.
struct TaskEffects {
  void opened(plenum_view);
  void push(plenum_type, const void* item);
  /// The task goes on, but will have no effect. The first reason stands.
  void fail(const char* reason);
  void close_views();

  /// A task of plenum_explore has a place for the items that it pushes.
  detail::Blob* items = nullptr;
  plenum_type item_type = 0;
  std::vector<plenum_view> views{};
  std::optional<std::string> failure{};
};

/// Where a rank's other threads reach the task that one of them runs. That one takes no lock unless they have come.
class TaskDoor {
 public:
  bool is_open() const { return open_.load(std::memory_order_acquire); }

  /// Calls use(effects) and returns true, if a task is running.
  bool visit(detail::FunctionRef<void(TaskEffects&)> use);

 private:
  friend class Task;

  std::atomic<bool> open_ = false, visited_ = false;
  std::atomic<plenum_type> item_type_ = 0;
  std::mutex mutex_;
  TaskEffects effects_;
  detail::Blob items_;
};

/// The scope of one call of a C task.
class Task {
 public:
  explicit Task(TaskDoor&, detail::Blob* items = nullptr, plenum_type item_type = 0);
  /// Closes the views that it left open.
  ~Task();
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  /// Null unless the calling thread is the one that runs a task.
  static TaskEffects* of_this_thread();

  /// Throws if the task failed, in any thread.
  void finish(int status);

 private:
  void shut_door();

  TaskDoor& door_;
  TaskEffects effects_;
  TaskEffects* outer_;  // a task may make a run in another runtime
  Callback callback_;
};

/// For calls that name no runtime: calls use(effects) of the calling thread's task, or else of the task that the
/// process's only runtime is running. Returns false if there is neither.
bool with_current_task(detail::FunctionRef<void(TaskEffects&)> use);

}  // namespace plenum::c
