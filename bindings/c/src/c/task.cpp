#include "c/task.hpp"

#include "c/arguments.hpp"
#include "c/runtime.hpp"

#include <plenum/error.hpp>

namespace plenum::c {
namespace {

thread_local TaskEffects* current_task = nullptr;

}  // namespace

void TaskEffects::opened(plenum_view view) {
  while (!views.empty() && handles.find(views.back().id, Kind::view) == nullptr) views.pop_back();
  views.push_back(view);
}

void TaskEffects::push(plenum_type type, const void* item) {
  if (item_type == 0) refuse("only a task of plenum_explore can push items");
  check_type(type, item_type, "the run's items");
  const auto* bytes = static_cast<const std::byte*>(need(item, "item"));
  items->insert(items->end(), bytes, bytes + type_from(type).size);
}

void TaskEffects::fail(const char* reason) {
  if (!failure) failure.emplace(reason);
}

void TaskEffects::close_views() {
  for (const plenum_view view : views) handles.remove(view.id);
}

bool TaskDoor::visit(detail::FunctionRef<void(TaskEffects&)> use) {
  if (!is_open()) return false;
  const std::scoped_lock lock(mutex_);
  visited_.store(true, std::memory_order_relaxed);
  effects_.items = &items_;
  effects_.item_type = item_type_.load(std::memory_order_relaxed);
  use(effects_);
  return true;
}

Task::Task(TaskDoor& door, detail::Blob* items, plenum_type item_type)
    : door_(door), effects_{items, item_type}, outer_(std::exchange(current_task, &effects_)) {
  door.item_type_.store(item_type, std::memory_order_relaxed);
  door.open_.store(true, std::memory_order_release);
}

Task::~Task() {
  current_task = outer_;
  effects_.items = nullptr;
  shut_door();  // a task that is written in C++ may throw, and so skip finish()
  effects_.close_views();
}

TaskEffects* Task::of_this_thread() { return current_task; }

void Task::shut_door() {
  door_.open_.store(false, std::memory_order_relaxed);
  if (!door_.visited_.load(std::memory_order_relaxed)) [[likely]]
    return;
  std::unique_lock lock(door_.mutex_);
  door_.visited_.store(false, std::memory_order_relaxed);
  TaskEffects theirs = std::exchange(door_.effects_, {});
  const detail::Blob items = std::exchange(door_.items_, {});
  lock.unlock();
  theirs.close_views();
  if (!effects_.failure) effects_.failure = std::move(theirs.failure);
  if (effects_.items != nullptr) effects_.items->insert(effects_.items->end(), items.begin(), items.end());
}

void Task::finish(int status) {
  shut_door();
  if (effects_.failure) throw Error(*effects_.failure);
  callback_.check(status);
}

bool with_current_task(detail::FunctionRef<void(TaskEffects&)> use) {
  if (current_task != nullptr) {
    use(*current_task);
    return true;
  }
  const auto runtime = std::static_pointer_cast<OpenRuntime>(handles.only_runtime());
  return runtime && runtime->door.visit(use);
}

}  // namespace plenum::c
