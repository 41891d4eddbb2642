#include "armci/thread_level.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <string>

namespace plenum::armci {
namespace {

/// Open MPI's, MPICH's and Intel MPI's. The environment points at these very strings, which tells them from a user's.
constexpr std::array level_settings{"OMPI_MPI_THREAD_LEVEL=3", "MPIR_CVAR_DEFAULT_THREAD_LEVEL=MPI_THREAD_MULTIPLE",
                                    "I_MPI_THREAD_LEVEL_DEFAULT=MULTIPLE"};

std::string variable_of(const char* setting) { return {setting, std::strchr(setting, '=')}; }

[[gnu::constructor]] void ask_for_threads() {
  for (const char* setting : level_settings) {
    if (std::getenv(variable_of(setting).c_str()) == nullptr) putenv(const_cast<char*>(setting));
  }
}

void start_from_fortran(const char* name, MPI_Fint* provided, MPI_Fint* status) {
  MPI_Fint multiple = MPI_THREAD_MULTIPLE;
  using Start = void (*)(MPI_Fint*, MPI_Fint*, MPI_Fint*);
  if (const auto next = reinterpret_cast<Start>(dlsym(RTLD_NEXT, name))) return next(&multiple, provided, status);
  int level = 0;
  const int result = MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
  *provided = level;
  if (status != nullptr) *status = result;
}

}  // namespace

void restore_environment() {
  for (const char* setting : level_settings) {
    const std::string variable = variable_of(setting);
    if (std::getenv(variable.c_str()) == setting + variable.size() + 1) unsetenv(variable.c_str());
  }
}

}  // namespace plenum::armci

// Each passes the call on to whatever it hides, which may be a profiling tool. MPI may give more than was asked for.
extern "C" {

[[gnu::weak]] int MPI_Init_thread(int* argc, char*** argv, int /*required*/, int* provided) {
  const auto next = reinterpret_cast<decltype(&PMPI_Init_thread)>(dlsym(RTLD_NEXT, "MPI_Init_thread"));
  return (next != nullptr ? next : PMPI_Init_thread)(argc, argv, MPI_THREAD_MULTIPLE, provided);
}

[[gnu::weak]] void mpi_init_thread_(MPI_Fint* /*required*/, MPI_Fint* provided, MPI_Fint* status) {
  plenum::armci::start_from_fortran("mpi_init_thread_", provided, status);
}

[[gnu::weak]] void mpi_init_thread_f08_(MPI_Fint* /*required*/, MPI_Fint* provided, MPI_Fint* status) {
  plenum::armci::start_from_fortran("mpi_init_thread_f08_", provided, status);
}
}
