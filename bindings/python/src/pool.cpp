#include "module.hpp"
#include "pickles.hpp"

#include <plenum/sched/pool.hpp>

namespace plenum::python {
namespace {

using detail::Blob;
using detail::RunKind;

/// Runs the program's code. KeyboardInterrupt and SystemExit end this rank's part in the run at once.
void call_back(detail::FunctionRef<void()> code) {
  Call& stay = Call::current();
  stay.enter_python([&] {
    try {
      if (stay.rank().is_closing) throw UsageError("another thread closed the runtime during this run");
      code();
      if (stay.rank().was_interrupted) throw UsageError("a task's call was interrupted, so the run cannot go on");
    } catch (const py::error_already_set& error) {
      if (!error.matches(PyExc_Exception) || stay.rank().was_interrupted) stay.give_up();
      throw;
    } catch (const UsageError&) {
      stay.give_up();
      throw;
    }
  });
}

}  // namespace

/// One run's function and items.
class Tasks {
 public:
  Tasks(py::object task, py::object items, py::object explain, std::uint64_t origin, std::uint64_t sample)
      : task_(std::move(task)),
        items_(std::move(items)),
        explain_(std::move(explain)),
        origin_(origin),
        sample_(sample) {}

  std::size_t size() const { return py::len(items_); }
  const Pickler& pickler() const { return pickler_; }

  /// Appends the result, if it is wanted.
  void compute(std::size_t i, Blob* out) {
    // Python's own code lets other threads have a turn, but a task may have none.
    if (++started_ % 4096 == 0) Call::current().let_go();
    attempt([&] {
      check_signals();
      const py::object item = checked(PySequence_GetItem(items_.ptr(), static_cast<Py_ssize_t>(i)));
      const py::object result = checked(PyObject_CallOneArg(task_.ptr(), item.ptr()));
      if (out != nullptr) pickler_.append(result, *out);
    });
  }

  /// Throws the traceback as text, which is how a failure reaches the other ranks.
  void attempt(detail::FunctionRef<void()> code) const {
    Call& stay = Call::current();
    if (stay.gives_up()) throw Error("the run was interrupted");
    try {
      call_back(code);
    } catch (const py::error_already_set& error) {
      std::string reason;
      const py::object frames = error.trace() ? error.trace() : py::none();
      call_back([&] { reason = explain_(error.value(), frames).cast<std::string>(); });
      throw Error(reason);
    }
  }

  /// Returns each failed task with its reason.
  py::list run(const Handle<Pool>& pool, RunKind kind, detail::Workload& work) const {
    const std::size_t count = size();
    Failures failures;
    const detail::Type type = kind == RunKind::for_each ? detail::Type{} : pickle_type;
    work.origin = origin_;
    work.items = sample_;
    try {
      Call::make(*pool.rank, [&] { failures = pool->run(kind, count, type, work, nullptr); });
    } catch (const std::exception&) {
      pool.rank->left_a_run |= pool.rank->was_interrupted || pool.rank->is_closing;
      throw;
    }
    py::list listed;
    const std::string* last = nullptr;
    py::object reason;
    for (const auto& failure : failures) {
      if (std::exchange(last, &failure.reason) != &failure.reason) reason = text_of(failure.reason);
      listed.append(py::make_tuple(failure.task, reason));
    }
    return listed;
  }

 private:
  const py::object task_, items_, explain_;
  const std::uint64_t origin_, sample_;
  const Pickler pickler_;
  std::uint64_t started_ = 0;
};

namespace {

/// For for_each, map and stream. `keeper` is nothing, the list of results, or the sink.
class Collection final : public detail::Workload {
 public:
  Collection(Tasks& tasks, RunKind kind, py::handle keeper) : tasks_(tasks), kind_(kind), keeper_(keeper) {}

  void run(std::size_t task, std::span<const std::byte>, Blob& out) override {
    if (kind_ == RunKind::for_each) return tasks_.compute(task, nullptr);
    const std::size_t start = out.size();
    out.resize(start + sizeof(std::uint64_t));
    tasks_.compute(task, &out);
    const std::uint64_t length = out.size() - start - sizeof length;
    std::memcpy(out.data() + start, &length, sizeof length);
  }

  void keep(std::size_t task, std::span<const std::byte> bytes) override {
    call_back([&] {
      py::object result = tasks_.pickler().read(bytes);
      if (kind_ == RunKind::stream) {
        keeper_(task, result);
      } else if (PyList_SetItem(keeper_.ptr(), static_cast<Py_ssize_t>(task), result.release().ptr()) != 0) {
        throw py::error_already_set();
      }
    });
  }

 private:
  Tasks& tasks_;
  const RunKind kind_;
  const py::handle keeper_;
};

py::list collect(const Handle<Pool>& pool, Tasks& tasks, int kind, py::handle keeper) {
  Collection work(tasks, RunKind(kind), keeper);
  return tasks.run(pool, RunKind(kind), work);
}

/// Returns the failures, and the results of the few subtrees that are left to combine, in order.
py::tuple reduce(const Handle<Pool>& pool, Tasks& tasks, py::handle combine) {
  const Pickler& pickler = tasks.pickler();
  auto value_of = [&](std::size_t i) {
    Pickle value;
    tasks.compute(i, &value.bytes);
    return value;
  };
  auto combined = [&](Pickle left, const Pickle& right) {
    tasks.attempt([&] {
      const py::object both = combine(pickler.read(left.bytes), pickler.read(right.bytes));
      left.bytes.clear();
      pickler.append(both, left.bytes);
    });
    return left;
  };
  detail::Reduction<Pickle, decltype(value_of), decltype(combined)> work(value_of, combined);
  const py::list failures = tasks.run(pool, RunKind::reduce, work), parts;
  for (const detail::Subtree& tree : work.flush()) PyList_Append(parts.ptr(), pickler.read(tree.value).ptr());
  return py::make_tuple(failures, parts);
}

/// The caller keeps `report` alive.
void on_progress(const Handle<Pool>& pool, py::handle report) {
  if (report.is_none()) return pool->on_progress({});
  pool->on_progress([report](std::size_t done, std::size_t total) { call_back([&] { report(done, total); }); });
}

}  // namespace

void define_pool(py::module_& module) {
  py::class_<Tasks>(module, "Tasks").def(py::init<py::object, py::object, py::object, std::uint64_t, std::uint64_t>());
  py::class_<Handle<Pool>>(module, "Pool")
      .def(py::init([](const GroupHandle& group, const std::string& options) {
        return group.derive([&](detail::GroupCore&) {
          return std::make_shared<Pool>(detail::Access::make<Group>(group.core), options);
        });
      }))
      .def("collect", &collect)
      .def("reduce", &reduce)
      .def("on_progress", &on_progress)
      .def("stats", [](const Handle<Pool>& pool) {
        const PoolStats last = pool->stats();
        return py::make_tuple(last.tasks, last.chunks, last.duplicates, last.workers_lost);
      });
}

}  // namespace plenum::python
