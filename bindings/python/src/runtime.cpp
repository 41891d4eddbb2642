#include "arrays.hpp"
#include "dsm/port/port.hpp"

#include <plenum/dsm/runtime.hpp>
#include <plenum/dsm/tracing.hpp>

#include <thread>

namespace plenum::python {
namespace {

using RuntimeHandle = Handle<Runtime>;

/// A Runtime that an exception unwinds waits for no one. If it is still open, it tells the others that it has failed.
void abandon(Runtime* runtime) {
  try {
    const std::unique_ptr<Runtime> unwound(runtime);
    throw Error("abandoned");
  } catch (const Error&) {
  }
}

RuntimeHandle open_runtime(std::optional<int> comm, const std::string& options) {
  std::shared_ptr<Runtime> runtime;
  {
    const py::gil_scoped_release waits;
    runtime.reset(new Runtime(comm ? MPI_Comm_f2c(*comm) : MPI_COMM_WORLD, options), abandon);
  }
  return {std::make_shared<Rank>(), std::move(runtime)};
}

/// Ends what the rank's threads have under way: waits give up, and views close.
void wind_down(Rank& rank) {
  if (Call::is_nested()) throw UsageError("a task or a callback cannot close the runtime");
  rank.is_closing = true;
  while (rank.calls > 0) {
    const py::gil_scoped_release waits;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  while (!rank.views.empty()) (*rank.views.begin())->close();
}

/// The runtime can still be closed afterwards.
void fail(const RuntimeHandle& runtime) {
  wind_down(*runtime.rank);
  const py::gil_scoped_release may_wait;
  abandon(new Runtime(detail::Access::make<Runtime>(detail::Access::core(*runtime.core))));
}

void close_runtime(const RuntimeHandle& runtime) {
  wind_down(*runtime.rank);
  if (runtime.rank->left_a_run) fail(runtime);
  const py::gil_scoped_release waits;
  runtime->close();
}

}  // namespace

void define_runtime(py::module_& module) {
  py::class_<Handle<Region>>(module, "Region").def("end", [](const Handle<Region>& region) {
    const py::gil_scoped_release may_wait;
    region->end();
  });

  py::class_<RuntimeHandle>(module, "Runtime")
      .def(py::init(&open_runtime))
      .def("computes", [](const RuntimeHandle& runtime) { return runtime->computes(); })
      .def("world",
           [](const RuntimeHandle& runtime) {
             return runtime.derive([](Runtime& core) -> std::shared_ptr<detail::GroupCore> {
               return detail::Access::core(core.world());
             });
           })
      .def("release", [](const RuntimeHandle& runtime) { runtime([](Runtime& core) { core.release(); }); })
      .def("acquire", [](const RuntimeHandle& runtime) { runtime([](Runtime& core) { core.acquire(); }); })
      .def("open_array",
           [](const RuntimeHandle& runtime, const std::string& path, const detail::Type& type, std::size_t dimensions) {
             return runtime.derive(
                 [&](Runtime& core) { return detail::Access::open_array(core, path, type, dimensions); });
           })
      .def("open_variable",
           [](const RuntimeHandle& runtime, const std::string& path, const detail::Type& type) {
             return runtime.derive([&](Runtime& core) { return detail::Access::open_variable(core, path, type); });
           })
      .def("region",
           [](const RuntimeHandle& runtime, const std::string& name) {
             return runtime.derive([&](Runtime& core) { return std::make_shared<Region>(Tracing(core).region(name)); });
           })
      .def("trace_folder", [](const RuntimeHandle& runtime) { return py::bytes(Tracing(*runtime.core).folder()); })
      .def("record",
           [](const RuntimeHandle& runtime, bool records) {
             runtime([&](Runtime& core) { records ? Tracing(core).resume() : Tracing(core).pause(); });
           })
      .def("keeps_state",
           [](const RuntimeHandle& runtime) {
             return dsm::Port(detail::Access::core(runtime->world()), dsm::ServiceId::extension).keeps_state();
           })
      .def("is_closing", [](const RuntimeHandle& runtime) { return runtime.rank->is_closing.load(); })
      .def("disown", [](const RuntimeHandle& runtime) { runtime.rank->is_forked = true; })
      .def("fail", &fail)
      .def("close", &close_runtime);
}

}  // namespace plenum::python
