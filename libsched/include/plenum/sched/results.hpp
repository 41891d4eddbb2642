#pragma once

#include <plenum/error.hpp>

#include <boost/iterator/iterator_facade.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

namespace plenum {

/// A task that had no effect, and why.
struct TaskFailure {
  std::size_t task;
  std::string reason;
};

namespace detail {

struct FailureList {
  /// Neighbouring tasks that failed for one of `reasons`.
  struct Stretch {
    std::uint64_t first;
    std::uint32_t count, reason;
    std::uint64_t end() const { return first + count; }
  };
  std::vector<Stretch> stretches;
  std::vector<std::string> reasons;

  auto fields() { return std::tie(stretches, reasons); }
};

}  // namespace detail

/// A run's failures in the order of the tasks. It reads like a const vector, and stores equal reasons once.
class Failures {
  struct Store;

 public:
  /// As TaskFailure, with a reason that lasts while this or the list does.
  struct Entry {
    std::size_t task;
    const std::string& reason;
    std::shared_ptr<const Store> store;

    operator TaskFailure() const { return {task, reason}; }
  };

  class const_iterator
      : public boost::iterator_facade<const_iterator, const Entry, std::random_access_iterator_tag, const Entry> {
   public:
    const_iterator() = default;
    const_iterator(const Failures* list, std::size_t position) : list_(list), position_(position) {}

   private:
    friend class boost::iterator_core_access;
    Entry dereference() const { return list_->at(position_); }
    bool equal(const_iterator other) const { return position_ == other.position_; }
    void increment() { ++position_; }
    void decrement() { --position_; }
    void advance(std::ptrdiff_t steps) { position_ += steps; }
    std::ptrdiff_t distance_to(const_iterator other) const { return other.position_ - position_; }

    const Failures* list_ = nullptr;
    std::size_t position_ = 0;
  };
  using value_type = Entry;

  Failures() = default;
  /// The list is sorted.
  explicit Failures(detail::FailureList list);

  std::size_t size() const;
  bool empty() const { return size() == 0; }
  Entry at(std::size_t position) const;
  Entry operator[](std::size_t position) const { return at(position); }
  Entry front() const { return at(0); }
  Entry back() const { return at(size() - 1); }
  const_iterator begin() const { return {this, 0}; }
  const_iterator end() const { return {this, size()}; }
  operator std::vector<TaskFailure>() const { return {begin(), end()}; }

 private:
  std::shared_ptr<const Store> store_;
};

/// Some tasks of a run failed. All the others took effect, and the pool stays usable.
struct TasksFailed : Error {
  using Error::Error;
  explicit TasksFailed(Failures failures);

  const Failures& failures() const { return failures_; }

 private:
  Failures failures_;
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
  Failures failures;
};

template <class F>
using ResultOf = std::decay_t<std::invoke_result_t<F, std::size_t>>;

}  // namespace plenum
