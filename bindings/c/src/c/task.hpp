#pragma once

#include "c/errors.hpp"

#include <plenum/detail/workload.hpp>

#include <optional>
#include <string>
#include <vector>

namespace plenum::c {

/// The scope of one call of a C task, which the calls that it makes find through current().
class Task {
 public:
  /// A task of plenum_explore has a place for the items that it pushes.
  explicit Task(detail::Blob* items = nullptr, plenum_type item_type = 0);
  /// Closes the views that it left open.
  ~Task();
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  /// Null outside a task.
  static Task* current();

  void opened(plenum_view);
  void push(plenum_type, const void* item);
  /// The task goes on, but will have no effect. The first reason stands.
  void fail(const char* reason);
  /// Throws if the task failed.
  void finish(int status) const;

 private:
  detail::Blob* items_;
  plenum_type item_type_;
  Callback callback_;
  std::vector<plenum_view> views_;
  std::optional<std::string> failure_;
};

}  // namespace plenum::c
