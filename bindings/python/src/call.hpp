#pragma once

// How Python's threads go into Plenum. A thread never waits in there with the GIL, so one that holds a latch may take
// it.

#include "dsm/rank/line/waiter.hpp"

#include <plenum/detail/function_ref.hpp>

#include <pybind11/pybind11.h>

#include <atomic>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <set>

namespace plenum::python {

namespace py = pybind11;

class View;

/// What the handles of one runtime share. The GIL guards it.
struct Rank {
  std::atomic<bool> is_closing = false;
  bool was_interrupted = false;
  bool is_forked = false;   ///< this is the copy in a child of fork()
  bool left_a_run = false;  ///< unfinished, so the job has failed
  int calls = 0;            ///< under way, in all threads
  std::set<View*> views;    ///< that are open
};

/// One thread's stay in Plenum. It starts with the GIL, and lets go of it when asked to or at its first wait.
class Call final : private dsm::Waiter {
 public:
  /// Raises what interrupted it, in place of whatever came of that.
  static void make(Rank&, detail::FunctionRef<void()> work);
  /// For code that Plenum calls back.
  static Call& current() { return static_cast<Call&>(*of_this_thread()); }
  /// Whether this thread's Python code was called by Plenum.
  static bool is_nested();

  void let_go();
  /// Runs Python's code, whose own calls and waits are no part of this one.
  void enter_python(detail::FunctionRef<void()> code);
  /// Has the call end soon, with the exception that is being handled.
  void give_up();
  bool gives_up() const { return gives_up_; }
  Rank& rank() const { return rank_; }

 private:
  explicit Call(Rank& rank) : rank_(rank) {}
  void take();
  void before_wait() noexcept override { let_go(); }
  void after_sleep() noexcept override;

  Rank& rank_;
  PyThreadState* away_ = nullptr;
  std::exception_ptr interruption_;
};

/// Does some work without the GIL.
template <class F>
auto call(Rank& rank, const F& work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    Call::make(rank, [&] {
      Call::current().let_go();
      work();
    });
  } else {
    std::optional<decltype(work())> result;
    call(rank, [&] { result.emplace(work()); });
    return std::move(*result);
  }
}

/// One of Plenum's objects, as Python owns it.
template <class Core>
struct Handle {
  Handle(std::shared_ptr<Rank> owner, std::shared_ptr<Core> object) : rank(std::move(owner)), core(std::move(object)) {}
  Handle(const Handle&) = default;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    // A child of fork() shares the rank's line to its server, and must say nothing on it.
    if (rank->is_forked) static_cast<void>(new (std::nothrow) std::shared_ptr<Core>(std::move(core)));
    const py::gil_scoped_release may_wait;
    core.reset();
  }

  Core* operator->() const { return core.get(); }
  /// Calls work(core) without the GIL.
  template <class F>
  auto operator()(const F& work) const {
    return call(*rank, [&] { return work(*core); });
  }
  /// Likewise, for work that gives another object.
  template <class F>
  auto derive(const F& work) const {
    auto made = (*this)(work);
    return Handle<typename decltype(made)::element_type>(rank, std::move(made));
  }

  std::shared_ptr<Rank> rank;
  std::shared_ptr<Core> core;
};

/// Raises what a signal's handler does.
inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

/// Takes over the result of a call of Python's C interface.
inline py::object checked(PyObject* result) {
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

/// Names and reasons may hold any bytes.
inline py::object text_of(std::string_view text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

}  // namespace plenum::python
