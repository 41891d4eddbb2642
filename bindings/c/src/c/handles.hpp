#pragma once

#include "c/errors.hpp"

#include <plenum/detail/core.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace plenum::c {

enum class Kind : std::uint8_t { runtime = 1, group, array, view, variable, mutex, pool, checkpoint };

struct Entry {
  std::atomic<std::uint64_t> id = 0;  ///< 0 while it is free
  std::uint64_t runtime = 0;          ///< the id of the runtime that it came from
  std::shared_ptr<void> object;
  plenum_type type = 0;
  std::uint32_t next_free = 0;
};

/// Maps ids to objects. An id holds a place, a kind and a serial number, so no bits, however stale or wild, lead to
/// the wrong object. Any threads may use it at once, and look-ups take no lock.
class Handles {
 public:
  /// Never found, but refused in words of its own.
  static constexpr std::uint64_t world_of_a_server = 1;

  /// A runtime gives 0 for `runtime`.
  std::uint64_t add(Kind, std::shared_ptr<void> object, std::uint64_t runtime, plenum_type = 0);

  Entry* find(std::uint64_t id, Kind kind) const {
    Entry* entry = find(id);
    return entry != nullptr && kind_of(id) == kind ? entry : nullptr;
  }
  /// Throws UsageError if there is none.
  const Entry& at(std::uint64_t id, Kind kind) const {
    const Entry* entry = find(id, kind);
    if (entry == nullptr) [[unlikely]]
      refuse_handle(id, kind);
    return *entry;
  }

  /// Does nothing if it has gone already.
  void remove(std::uint64_t id);
  /// Removes a runtime's handles of one kind, or of all.
  void remove_all(std::uint64_t runtime, std::optional<Kind> = {});
  /// Null unless the process has exactly one.
  std::shared_ptr<void> only_runtime();

 private:
  static constexpr std::uint64_t page_size = 1 << 12, capacity = 1 << 24, kinds = 16;

  static Kind kind_of(std::uint64_t id) { return static_cast<Kind>(id / capacity % kinds); }
  Entry* find(std::uint64_t id) const {
    Entry* page = pages_[id % capacity / page_size].load(std::memory_order_acquire);
    return page != nullptr && page[id % page_size].id.load(std::memory_order_acquire) == id ? page + id % page_size
                                                                                            : nullptr;
  }
  Entry& place(std::uint64_t number) const { return pages_[number / page_size].load()[number % page_size]; }
  [[noreturn]] static void refuse_handle(std::uint64_t id, Kind);

  // Pages are never freed, so that no object's destructor runs at exit, when MPI may be gone.
  std::array<std::atomic<Entry*>, capacity / page_size> pages_{};
  std::mutex mutex_;
  std::uint32_t used_ = 0, first_free_ = 0;  // links are places plus one
  std::uint64_t serial_ = 0;
  std::uint64_t runtimes_ = 0;  // their ids' exclusive or, which is the id if there is one
  std::uint32_t runtime_count_ = 0;
};

/// A handle that outlives its object can be told from a live one only by a table that outlives both.
extern constinit Handles handles __attribute__((visibility("hidden")));

template <class T>
T& object_at(std::uint64_t id, Kind kind) {
  return *static_cast<T*>(handles.at(id, kind).object.get());
}

template <class T>
std::shared_ptr<T> share(std::uint64_t id, Kind kind) {
  return std::static_pointer_cast<T>(handles.at(id, kind).object);
}

inline detail::GroupCore& core_of(plenum_group group) { return object_at<detail::GroupCore>(group.id, Kind::group); }

/// Adds an object that a group made.
inline std::uint64_t add_to(plenum_group group, Kind kind, std::shared_ptr<void> object, plenum_type type = 0) {
  return handles.add(kind, std::move(object), handles.at(group.id, Kind::group).runtime, type);
}

template <class Handle>
int free_handle(const char* call, Handle* handle, Kind kind) {
  return guarded(call, [&] {
    handles.at(need(handle, "the pointer to the handle")->id, kind);
    handles.remove(std::exchange(handle->id, 0));
  });
}

}  // namespace plenum::c
