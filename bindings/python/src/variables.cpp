// Variables, whose values cross as bytes, and mutexes.

#include "memory.hpp"
#include "module.hpp"

namespace plenum::python {
namespace {

using detail::MutexCore;
using detail::VariableCore;
using Value = VariableCore::Value;

/// `next` gives the new bytes, or None to leave the value.
void modify(const VariableHandle& variable, py::handle next) {
  variable([&](VariableCore& core) {
    std::optional<std::string> replacement;
    core.modify([&](Value seen) -> std::optional<Value> {
      Call& stay = Call::current();
      stay.enter_python([&] { replacement = next(bytes_of(seen)).cast<std::optional<std::string>>(); });
      stay.let_go();
      if (!replacement) return std::nullopt;
      return std::as_bytes(std::span(*replacement));
    });
  });
}

void wait_for(const VariableHandle& variable, py::handle wanted) {
  variable([&](VariableCore& core) {
    core.wait([&](Value seen) {
      bool is_wanted = false;
      Call& stay = Call::current();
      stay.enter_python([&] { is_wanted = wanted(bytes_of(seen)).cast<bool>(); });
      stay.let_go();
      return is_wanted;
    });
  });
}

detail::LockMode mode_of(bool shared) { return shared ? detail::LockMode::shared : detail::LockMode::exclusive; }

}  // namespace

void define_variables(py::module_& module) {
  py::class_<VariableHandle>(module, "Variable")
      .def("load",
           [](const VariableHandle& variable) {
             return bytes_of(variable([](VariableCore& core) { return core.load(); }));
           })
      .def("store",
           [](const VariableHandle& variable, py::handle given) {
             const Borrowed value(given);
             variable([&](VariableCore& core) { core.store(value.bytes()); });
           })
      .def("fetch_add",
           [](const VariableHandle& variable, py::handle given, py::handle out) {
             const Borrowed value(given), old(out, PyBUF_WRITABLE);
             variable([&](VariableCore& core) { core.fetch_add(value.data(), old.data()); });
           })
      .def("modify", &modify)
      .def("wait", &wait_for);

  py::class_<MutexHandle>(module, "Mutex")
      .def("lock",
           [](const MutexHandle& mutex, bool shared) { mutex([&](MutexCore& core) { core.lock(mode_of(shared)); }); })
      .def("try_lock",
           [](const MutexHandle& mutex, bool shared) {
             return mutex([&](MutexCore& core) { return core.try_lock(mode_of(shared)); });
           })
      .def("unlock", [](const MutexHandle& mutex, bool shared) {
        // A `with` block may end after an interruption or a close, and must not hide why.
        const py::gil_scoped_release may_wait;
        mutex->unlock(mode_of(shared));
      });
}

}  // namespace plenum::python
