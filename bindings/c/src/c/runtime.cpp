#include "c/runtime.hpp"

#include "c/arguments.hpp"

#include <plenum/dsm/tracing.hpp>

#include <map>

namespace plenum::c {
namespace {

OpenRuntime& state_of(plenum_runtime runtime) { return runtime_at(runtime.id); }

/// Those that the calling thread has begun. An exit handler may ask after the thread's destructors have run.
std::vector<Region>& regions_of(plenum_runtime runtime) {
  using Regions = std::map<std::uint64_t, std::vector<Region>>;
  thread_local Regions* regions = nullptr;
  if (regions == nullptr) {
    struct AtEnd {
      ~AtEnd() { delete std::exchange(regions, nullptr); }
    };
    thread_local const AtEnd at_end;
    regions = new Regions;
  }
  Regions& by_runtime = *regions;
  const auto [place, is_new] = by_runtime.try_emplace(handles.at(runtime.id, Kind::runtime).runtime);
  if (is_new) std::erase_if(by_runtime, [](const auto& old) { return !handles.find(old.first, Kind::runtime); });
  return place->second;
}

plenum_runtime add_runtime(const std::shared_ptr<OpenRuntime>& state) {
  const std::uint64_t id = handles.add(Kind::runtime, state, 0);
  if (!state->runtime->computes()) return {id, {Handles::world_of_a_server}};
  return {id, {handles.add(Kind::group, detail::Access::core(state->runtime->world()), id)}};
}

/// Does what the end of a scope does in C++.
void end_views_and_regions(plenum_runtime runtime) {
  handles.remove_all(runtime.id, Kind::view);
  for (auto& regions = regions_of(runtime); !regions.empty();) regions.pop_back();
}

bool mpi_is_running() {
  int initialised = 0, finalised = 0;
  MPI_Initialized(&initialised);
  MPI_Finalized(&finalised);
  return initialised != 0 && finalised == 0;
}

}  // namespace
}  // namespace plenum::c

using namespace plenum;
using namespace plenum::c;

int plenum_open(MPI_Comm comm, const char* options, plenum_runtime* runtime) {
  return guarded(__func__, [&] {
    plenum_runtime& handle = cleared(runtime);
    if (!mpi_is_running()) refuse("MPI is not running; call this between MPI_Init_thread and MPI_Finalize");
    const auto state = std::make_shared<OpenRuntime>();
    state->owned = std::make_unique<Runtime>(comm == MPI_Comm{} ? MPI_COMM_NULL : comm, options_from(options));
    state->runtime = state->owned.get();
    handle = add_runtime(state);
  });
}

int plenum_open_f(MPI_Fint comm, const char* options, plenum_runtime* runtime) {
  return plenum_open(mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, options, runtime);
}

int plenum_close(plenum_runtime* runtime) {
  return guarded(__func__, [&] {
    OpenRuntime& state = state_of(*need(runtime, "runtime"));
    if (Task::of_this_thread() != nullptr || state.door.is_open()) refuse("a task cannot close the runtime");
    if (!state.owned) refuse("plenum_run closes its own runtime");
    end_views_and_regions(*runtime);
    const std::unique_ptr<Runtime> closing = std::move(state.owned);
    handles.remove_all(std::exchange(*runtime, {}).id);
    closing->close();
  });
}

int plenum_run(int argc, char** argv, const char* options, int (*body)(plenum_runtime, void*), void* context) {
  int status = 0;
  const int failure = guarded(__func__, [&] {
    status = run(argc, argv, options_from(options), [&](Runtime& runtime) {
      need(body, "plenum_run's body");
      const auto state = std::make_shared<OpenRuntime>();
      state->runtime = &runtime;
      const plenum_runtime handle = add_runtime(state);
      // Groups that are dropped while an exception unwinds tell the other ranks that this one failed.
      const auto drop = [](const plenum_runtime* ended) {
        end_views_and_regions(*ended);
        handles.remove_all(ended->id);
      };
      const std::unique_ptr<const plenum_runtime, decltype(drop)> scope(&handle, drop);
      const Callback callback;
      callback.check(body(handle, context));
    });
  });
  return failure == PLENUM_OK ? status : 1;
}

int plenum_computes(plenum_runtime runtime, int* computes) {
  return guarded(__func__, [&] { *need(computes, "computes") = state_of(runtime).runtime->computes() ? 1 : 0; });
}

int plenum_release(plenum_runtime runtime) {
  return guarded(__func__, [&] { state_of(runtime).runtime->release(); });
}

int plenum_acquire(plenum_runtime runtime) {
  return guarded(__func__, [&] { state_of(runtime).runtime->acquire(); });
}

int plenum_region_begin(plenum_runtime runtime, const char* name) {
  return guarded(__func__, [&] {
    Region region = Tracing(*state_of(runtime).runtime).region(need(name, "name"));
    regions_of(runtime).push_back(std::move(region));
  });
}

int plenum_region_end(plenum_runtime runtime) {
  return guarded(__func__, [&] {
    std::vector<Region>& regions = regions_of(runtime);
    if (regions.empty()) refuse("no region has begun in this thread");
    regions.pop_back();
  });
}

int plenum_array_open(plenum_runtime runtime, const char* path, plenum_type type, int dimensions, plenum_array* array) {
  return guarded(__func__, [&] {
    plenum_array& handle = cleared(array);
    Runtime& open = *state_of(runtime).runtime;
    const auto core =
        detail::Access::open_array(open, need(path, "path"), type_from(type), dimensions_from(dimensions));
    handle.id = handles.add(Kind::array, core, runtime.id, type);
  });
}

int plenum_variable_open(plenum_runtime runtime, const char* path, plenum_type type, plenum_variable* variable) {
  return guarded(__func__, [&] {
    plenum_variable& handle = cleared(variable);
    Runtime& open = *state_of(runtime).runtime;
    handle.id = handles.add(Kind::variable, detail::Access::open_variable(open, need(path, "path"), type_from(type)),
                            runtime.id, type);
  });
}
