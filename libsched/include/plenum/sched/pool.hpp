#pragma once

#include <plenum/detail/workload.hpp>
#include <plenum/dsm/group.hpp>
#include <plenum/sched/frontier.hpp>
#include <plenum/sched/late_workers.hpp>
#include <plenum/sched/place.hpp>
#include <plenum/sched/results.hpp>

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace plenum {

namespace sched {
struct PoolState;
}
namespace c {
class UntypedPool;
}
namespace python {
class Tasks;
}

/// Shares tasks among a group's ranks. Every member makes the same calls in the same order, and every survivor gets
/// the same result. A run starts as a barrier of the members that live, runs each task once unless its worker is lost,
/// and returns with all effects visible. A task's result, array writes and pushed items take effect exactly once. If
/// tasks fail, the others finish and then every rank throws TasksFailed.
class Pool {
 public:
  /// Takes the options policy, min_chunk, duplicates, overlap, resumable, attempts and task_timeout. Waits for no one.
  explicit Pool(Group group, std::string_view options = {});

  /// Runs task(i) for each i below n.
  template <class F>
  void for_each(std::size_t n, F task) {
    detail::Tasks work([&task](std::size_t i, auto, auto&) { static_cast<void>(task(i)); });
    check(run(detail::RunKind::for_each, n, {}, work, call_of(task)));
  }

  /// Returns task(i) for each i below n. The results are plain data or Boost-serialisable.
  template <class F>
  std::vector<ResultOf<F>> map(std::size_t n, F task) {
    using R = ResultOf<F>;
    std::vector<R> values;
    check(collect(detail::RunKind::map, n, task, [&](std::size_t, R value) {
      if (values.empty()) values.reserve(n);
      values.push_back(std::move(value));
    }));
    return values;
  }

  /// Like map, but reports failed tasks beside the others' results, and does not throw for them.
  template <class F>
  Partial<ResultOf<F>> try_map(std::size_t n, F task) {
    using R = ResultOf<F>;
    Partial<R> result;
    result.failures = collect(detail::RunKind::map, n, task, [&](std::size_t i, R value) {
      result.values.resize(n);
      result.values[i].emplace(std::move(value));
    });
    result.values.resize(n);
    return result;
  }

  /// Calls sink(i, task(i)) for each i below n, in the order in which the results are committed. The sink runs on the
  /// lowest living member, between its tasks. No one keeps all the results.
  template <class F, class Sink>
  void stream(std::size_t n, F task, Sink sink) {
    check(collect(detail::RunKind::stream, n, task, [&](std::size_t i, ResultOf<F> value) {
      if constexpr (std::is_invocable_v<Sink&, std::size_t, ResultOf<F>>) {
        sink(i, std::move(value));
      } else {
        sink(i, value);
      }
    }));
  }

  /// Combines task(0) to task(n - 1) in order, over a tree fixed by n: the bits depend on no worker, policy or fault.
  /// `combine` must be associative but for rounding, and need not be commutative.
  template <class T, class F, class Combine>
  T reduce(std::size_t n, T identity, F task, Combine combine) {
    static_assert(detail::check_shareable<T>());
    static_assert(detail::holds_result<T, ResultOf<F>>(),
                  "the identity's type narrows the task's result: give the identity that type, such as 0.0 for 0");
    static_assert(!std::is_same_v<F, NamedTask<ResultOf<F>>> || std::is_same_v<T, ResultOf<F>>,
                  "with a NamedTask the identity has the type of the job's result");
    if (detail::JobCall* call = call_of(task)) call->combine_type = detail::combine_number<Combine>();
    detail::Reduction<T, F, Combine> work(task, combine);
    check(run(detail::RunKind::reduce, n, detail::type_of<T>(), work, call_of(task)));
    return work.finish(std::move(identity));
  }

  /// Runs task(item, frontier) for each root, and for each item that a task pushes. Every member gives the same roots.
  /// In a TaskFailure the roots count from 0, and pushed items follow in the order in which they were committed.
  template <class Item, class F>
  void explore(std::vector<Item> roots, F task) {
    static_assert(detail::check_shareable<Item>());
    detail::Blob items;
    for (const auto& root : roots) detail::append_value<Item>(items, root);
    detail::Tasks work([&task]([[maybe_unused]] std::size_t i, std::span<const std::byte> bytes, detail::Blob& out) {
      if constexpr (std::is_same_v<F, NamedTask<>>) {
        task.call_.task(i, bytes, out);
      } else {
        detail::explore_item<Item>(task, bytes, out);
      }
    });
    if (detail::JobCall* call = call_of(task)) call->result_type = detail::frontier_number<Item>();
    check(run(detail::RunKind::explore, roots.size(), detail::type_of<Item>(), work, call_of(task), std::move(items)));
  }
  template <class Item, class F>
  void explore(std::initializer_list<Item> roots, F task) {
    explore(std::vector<Item>(roots), std::move(task));
  }

  /// This pool, with task i of each run tied to place(i), which must be the same on every member. In explore only the
  /// roots are tied. A task waits for its place while others go ahead, and fails alone if no member lives there.
  [[nodiscard]] Pool bind(std::function<Place(std::size_t)> place) const;

  /// Has this rank call report(done, total) between its tasks, about ten times a second, and at the end of each run.
  /// Other ranks need not ask for it. An empty function turns it off.
  void on_progress(std::function<void(std::size_t done, std::size_t total)> report);

  /// Asks for late workers for this pool's runs of a NamedTask, and waits for none. Called in a task or a progress
  /// callback, on any rank, it holds for the current run too. The workers stay until the job ends.
  void grow(const Growth& growth);

  /// Of the last run.
  PoolStats stats() const;

 private:
  friend class c::UntypedPool;
  friend class python::Tasks;

  static detail::JobCall* call_of(const auto&) { return nullptr; }
  template <class R>
  static detail::JobCall* call_of(NamedTask<R>& task) {
    return &task.call_;
  }

  template <class F, class Store>
  Failures collect(detail::RunKind kind, std::size_t n, F& task, Store store) {
    using R = ResultOf<F>;
    static_assert(!std::is_void_v<R>, "the task returns nothing: use for_each");
    static_assert(detail::check_shareable<R>());
    detail::Mapping<R, F, Store> work(task, store);
    return run(kind, n, detail::type_of<R>(), work, call_of(task));
  }

  /// Results and subtrees reach `work` in the order of the tasks.
  Failures run(detail::RunKind, std::size_t n, const detail::Type&, detail::Workload& work, detail::JobCall* call,
               detail::Blob roots = {});
  static void check(const Failures& failures);

  detail::Reference<sched::PoolState> state_;
  std::function<Place(std::size_t)> place_;
};

}  // namespace plenum
