#include "c/arguments.hpp"
#include "c/runtime.hpp"
#include "dsm/array/arithmetic.hpp"

#include <plenum/sched/pool.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

namespace plenum::c {

/// A pool whose results and items have types that are known only at run time.
class UntypedPool {
 public:
  UntypedPool(const Group& group, std::string_view options, TaskDoor& door) : pool_(group, options), door_(door) {}

  template <class Task>
  void run(detail::RunKind kind, std::int64_t n, Task* task, const detail::Type& type, detail::Workload& work,
           detail::Blob roots = {}) {
    work.origin = place_in_file(reinterpret_cast<const void*>(task));
    keep({});
    const Failures failures = pool_.run(kind, static_cast<std::size_t>(n), type, work, nullptr, std::move(roots));
    keep(failures);
    Pool::check(failures);
  }

  PoolStats stats() const { return pool_.stats(); }
  const Failures& failures() const { return failures_; }
  TaskDoor& door() const { return door_; }

 private:
  /// Unlike its address, it is the same in every process. Looking it up takes microseconds, so the last is kept.
  std::uint64_t place_in_file(const void* function) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(last_task_, function) == function) return last_place_;
    Dl_info file{};
    return last_place_ = dladdr(function, &file) != 0
                             ? static_cast<const char*>(function) - static_cast<const char*>(file.dli_fbase)
                             : 0;
  }

  /// Two threads may start runs at once, though one is then refused.
  void keep(const Failures& failures) {
    const std::scoped_lock lock(mutex_);
    failures_ = failures;
  }

  Pool pool_;
  TaskDoor& door_;
  std::mutex mutex_;
  Failures failures_;
  const void* last_task_ = nullptr;
  std::uint64_t last_place_ = 0;
};

namespace {

using detail::Blob;
using detail::RunKind;

/// Shared, since a task might free the handle.
std::shared_ptr<UntypedPool> pool_of(plenum_pool pool) { return share<UntypedPool>(pool.id, Kind::pool); }

void compute(TaskDoor& door, plenum_result_task task, std::size_t i, void* result, void* context) {
  Task scope(door);
  scope.finish(task(static_cast<std::int64_t>(i), result, context));
}

using Store = detail::FunctionRef<void(std::size_t, std::span<const std::byte>)>;

class UntypedMapping final : public detail::Workload {
 public:
  UntypedMapping(TaskDoor& door, plenum_result_task task, void* context, std::size_t size, Store store)
      : door_(door), task_(task), context_(context), result_(size), store_(store) {}

  void run(std::size_t i, std::span<const std::byte>, Blob& out) override {
    compute(door_, task_, i, result_.data(), context_);
    out.insert(out.end(), result_.begin(), result_.end());
  }
  void keep(std::size_t i, std::span<const std::byte> result) override { store_(i, result); }

 private:
  TaskDoor& door_;
  plenum_result_task task_;
  void* context_;
  Blob result_;  // aligned for any type, as a place in `out` is not
  Store store_;
};

void collect(RunKind kind, plenum_pool pool, std::int64_t n, plenum_result_task task, void* context, plenum_type type,
             Store store) {
  const auto state = pool_of(pool);
  UntypedMapping work(state->door(), need(task, "task"), context, type_from(type).size, store);
  state->run(kind, n, task, type_from(type), work);
}

using Combine = detail::FunctionRef<void(void* left, const void* right)>;

/// Reduces values that are padded to `room` bytes.
template <std::size_t room>
void reduce_in(UntypedPool& pool, std::int64_t n, plenum_result_task task, void* context, const detail::Type& type,
               void* total, Combine combine) {
  struct alignas(std::max_align_t) Value {
    std::array<std::byte, room> bytes{};
  };
  auto value_of = [&](std::size_t i) {
    Value value;
    compute(pool.door(), task, i, &value, context);
    return value;
  };
  auto combined = [&](Value left, const Value& right) {
    combine(&left, &right);
    return left;
  };
  detail::Reduction<Value, decltype(value_of), decltype(combined)> work(value_of, combined);
  Value start;
  std::memcpy(start.bytes.data(), total, type.size);
  pool.run(RunKind::reduce, n, task, type, work);
  const Value result = work.finish(start);
  std::memcpy(total, &result, type.size);
}

void reduce(plenum_pool pool, std::int64_t n, plenum_result_task task, void* context, const detail::Type& type,
            void* total, Combine combine) {
  constexpr std::size_t small = 16, medium = 256, large = 4096;
  if (type.size > large) {
    refuse(fmt::format("a result has at most {} bytes, not {}; have the tasks accumulate into an array", large,
                       type.size));
  }
  const auto sized = type.size <= small ? reduce_in<small> : type.size <= medium ? reduce_in<medium> : reduce_in<large>;
  sized(*pool_of(pool), n, need(task, "task"), context, type, need(total, "total"), combine);
}

}  // namespace
}  // namespace plenum::c

using namespace plenum;
using namespace plenum::c;

int plenum_pool_create(plenum_group group, const char* options, plenum_pool* pool) {
  return guarded(__func__, [&] {
    plenum_pool& handle = cleared(pool);
    const auto members = detail::Access::make<Group>(share<detail::GroupCore>(group.id, Kind::group));
    TaskDoor& door = runtime_at(handles.at(group.id, Kind::group).runtime).door;
    handle.id = add_to(group, Kind::pool, std::make_shared<UntypedPool>(members, options_from(options), door));
  });
}

int plenum_for_each(plenum_pool pool, int64_t n, plenum_task task, void* context) {
  return guarded(__func__, [&] {
    need(task, "task");
    const auto state = pool_of(pool);
    detail::Tasks work([&](std::size_t i, auto, auto&) {
      Task scope(state->door());
      scope.finish(task(static_cast<int64_t>(i), context));
    });
    state->run(RunKind::for_each, n, task, {}, work);
  });
}

int plenum_map(plenum_pool pool, int64_t n, plenum_result_task task, void* context, plenum_type type, void* results) {
  return guarded(__func__, [&] {
    count_from(n, results, "results");
    collect(RunKind::map, pool, n, task, context, type, [&](std::size_t i, std::span<const std::byte> result) {
      std::ranges::copy(result, static_cast<std::byte*>(results) + i * result.size());
    });
  });
}

int plenum_stream(plenum_pool pool, int64_t n, plenum_result_task task, void* context, plenum_type type,
                  plenum_sink sink) {
  return guarded(__func__, [&] {
    need(sink, "sink");
    Blob aligned;
    collect(RunKind::stream, pool, n, task, context, type, [&](std::size_t i, std::span<const std::byte> result) {
      aligned.assign(result.begin(), result.end());
      const Callback callback;
      callback.check(sink(static_cast<int64_t>(i), aligned.data(), context));
    });
  });
}

int plenum_reduce(plenum_pool pool, int64_t n, plenum_result_task task, void* context, plenum_type type, void* total,
                  int op) {
  return guarded(__func__, [&] {
    const detail::Type known = type_from(type);
    const detail::Action action = action_from(op);
    if (const char* problem = dsm::objection(known, action)) refuse(problem);
    reduce(pool, n, task, context, known, total, [&](void* left, const void* right) {
      dsm::perform(known, action, static_cast<std::byte*>(left), static_cast<const std::byte*>(right), 1);
    });
  });
}

int plenum_reduce_with(plenum_pool pool, int64_t n, plenum_result_task task, void* context, plenum_type type,
                       void* total, plenum_combiner combine) {
  return guarded(__func__, [&] {
    need(combine, "combine");
    reduce(pool, n, task, context, type_from(type), total,
           [&](void* left, const void* right) { combine(left, right, context); });
  });
}

int plenum_explore(plenum_pool pool, int64_t count, plenum_item_task task, void* context, plenum_type type,
                   const void* roots) {
  return guarded(__func__, [&] {
    need(task, "task");
    const detail::Type known = type_from(type);
    const auto* first = static_cast<const std::byte*>(roots);
    Blob items(first, first + count_from(count, roots, "roots") * known.size), aligned;
    const auto state = pool_of(pool);
    detail::Tasks work([&](std::size_t, std::span<const std::byte> item, Blob& out) {
      aligned.assign(item.begin(), item.end());
      Task scope(state->door(), &out, type);
      scope.finish(task(aligned.data(), context));
    });
    state->run(RunKind::explore, count, task, known, work, std::move(items));
  });
}

int plenum_push(plenum_type type, const void* item) {
  return guarded(__func__, [&] {
    if (with_current_task([&](TaskEffects& task) { task.push(type, item); })) return;
    refuse(handles.only_runtime()
               ? "no task is running"
               : "no task is running in this thread; a task's other threads can push only if just one runtime is open");
  });
}

int plenum_pool_inquire(plenum_pool pool, plenum_pool_stats* stats) {
  return guarded(__func__, [&] {
    const auto state = pool_of(pool);
    const PoolStats last = state->stats();
    const auto number = [](std::size_t count) { return static_cast<int64_t>(count); };
    *need(stats, "stats") = {number(last.tasks),      number(state->failures().size()), number(last.chunks),
                             number(last.duplicates), number(last.workers_lost),        number(last.workers_joined)};
  });
}

int plenum_pool_failure(plenum_pool pool, int64_t failure, int64_t* task, const char** reason) {
  return guarded(__func__, [&] {
    const auto state = pool_of(pool);
    const Failures& failures = state->failures();
    if (static_cast<std::size_t>(failure) >= failures.size()) {
      refuse(fmt::format("there is no such failure: the last run had {}", failures.size()));
    }
    *need(task, "task") = static_cast<int64_t>(failures[failure].task);
    *need(reason, "reason") = failures[failure].reason.c_str();
  });
}

int plenum_pool_free(plenum_pool* pool) { return free_handle(__func__, pool, Kind::pool); }
