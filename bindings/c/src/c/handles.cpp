#include "c/handles.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <vector>

namespace plenum::c {

constinit Handles handles;

std::uint64_t Handles::add(Kind kind, std::shared_ptr<void> object, std::uint64_t runtime, plenum_type type) {
  const std::scoped_lock lock(mutex_);
  if (first_free_ == 0) {
    if (used_ == capacity)
      throw ResourceError(fmt::format("{} handles are in use; free those that are done with", capacity));
    if (used_ % page_size == 0) pages_[used_ / page_size] = new Entry[page_size];
    first_free_ = ++used_;
  }
  const std::uint64_t number = first_free_ - 1;
  const std::uint64_t id = (++serial_ * kinds + static_cast<std::uint64_t>(kind)) * capacity + number;
  Entry& entry = place(number);
  first_free_ = entry.next_free;
  entry.runtime = runtime != 0 ? runtime : id;
  entry.object = std::move(object);
  entry.type = type;
  entry.id.store(id, std::memory_order_release);
  if (kind == Kind::runtime) {
    runtimes_ ^= id;
    ++runtime_count_;
  }
  return id;
}

void Handles::remove(std::uint64_t id) {
  std::shared_ptr<void> object;  // its destructor may wait for other ranks, so it runs after the unlock
  const std::scoped_lock lock(mutex_);
  Entry* entry = id != 0 ? find(id) : nullptr;
  if (entry == nullptr) return;
  object = std::move(entry->object);
  entry->id.store(0, std::memory_order_relaxed);
  entry->next_free = std::exchange(first_free_, static_cast<std::uint32_t>(id % capacity) + 1);
  if (kind_of(id) == Kind::runtime) {
    runtimes_ ^= id;
    --runtime_count_;
  }
}

std::shared_ptr<void> Handles::only_runtime() {
  const std::scoped_lock lock(mutex_);
  return runtime_count_ == 1 ? place(runtimes_ % capacity).object : nullptr;
}

void Handles::remove_all(std::uint64_t runtime, std::optional<Kind> kind) {
  std::vector<std::uint64_t> ids;
  {
    const std::scoped_lock lock(mutex_);
    for (std::uint64_t number = 0; number < used_; ++number) {
      const Entry& entry = place(number);
      if (entry.runtime == runtime && (!kind || kind_of(entry.id) == kind)) ids.push_back(entry.id);
    }
  }
  for (const std::uint64_t id : ids) remove(id);
}

void Handles::refuse_handle(std::uint64_t id, Kind kind) {
  if (id == world_of_a_server) refuse("this rank was set aside as a server or tracer; ask plenum_computes first");
  constexpr std::array names{"", "runtime", "group", "array", "view", "variable", "mutex", "pool", "checkpoint"};
  refuse(fmt::format("the {} handle {}", names[static_cast<std::size_t>(kind)],
                     id == 0               ? "is null: it was never created, or it was freed or closed"
                     : kind_of(id) == kind ? "is stale: it was freed, or its runtime was closed"
                                           : "is not one: was it initialised?"));
}

}  // namespace plenum::c
