#include "c/task.hpp"

#include "c/arguments.hpp"
#include "c/handles.hpp"

#include <plenum/error.hpp>

namespace plenum::c {
namespace {

thread_local Task* current_task = nullptr;

}  // namespace

Task::Task(detail::Blob* items, plenum_type item_type) : items_(items), item_type_(item_type) { current_task = this; }

Task::~Task() {
  current_task = nullptr;
  for (const plenum_view view : views_) handles.remove(view.id);
}

Task* Task::current() { return current_task; }

void Task::opened(plenum_view view) {
  while (!views_.empty() && handles.find(views_.back().id, Kind::view) == nullptr) views_.pop_back();
  views_.push_back(view);
}

void Task::push(plenum_type type, const void* item) {
  if (items_ == nullptr) refuse("only a task of plenum_explore can push items");
  check_type(type, item_type_, "the run's items");
  const auto* bytes = static_cast<const std::byte*>(need(item, "item"));
  items_->insert(items_->end(), bytes, bytes + type_from(type).size);
}

void Task::fail(const char* reason) {
  if (!failure_) failure_.emplace(reason);
}

void Task::finish(int status) const {
  if (failure_) throw Error(*failure_);
  callback_.check(status);
}

}  // namespace plenum::c
