// Starts MPI if no one has, and sees to it that the process's end never waits for ranks that cannot come.

#include "module.hpp"

#include <plenum/error.hpp>

#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

namespace plenum::python {
namespace {

// Exit handlers take no argument, and like these belong to the whole process.
std::atomic<int> exit_status = 0;
pid_t mpi_process = 0;

bool mpi_has(int (*ask)(int*)) {
  int answer = 0;
  ask(&answer);
  return answer != 0;
}

int process_count() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

/// After a failure the others may sit in MPI calls of their own. Leaving without a word makes the launcher end them.
void finalize(int status, void*) {
  exit_status = status;
  if (getpid() == mpi_process && !mpi_has(MPI_Finalized) && (status == 0 || process_count() == 1)) MPI_Finalize();
}

/// Comes when the interpreter has finished, and before mpi4py's MPI_Finalize.
void after_python() {
  if (exit_status != 0) std::exit(exit_status);
  // Under `plenum-run --survive`, MPI_Finalize needs no other rank, but may hang after a loss.
  if (std::getenv("OMPI_MCA_async_mpi_finalize") == nullptr) return;
  std::thread([] {
    std::this_thread::sleep_for(std::chrono::seconds(3));
    std::_Exit(exit_status);
  }).detach();
}

/// Returns the number of the job's processes.
int start_mpi(bool must_be_running) {
  if (mpi_has(MPI_Finalized)) throw UsageError("MPI has ended and cannot start again; open the Runtime before that");
  if (mpi_has(MPI_Initialized)) return process_count();
  if (must_be_running) {
    throw UsageError(
        "the MPI that Plenum was built with is not running: start it before giving a communicator, and build mpi4py "
        "and Plenum with the same MPI");
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  mpi_process = getpid();
  on_exit(finalize, nullptr);
  return process_count();
}

}  // namespace

void define_ending(py::module_& module) {
  module.def("start_mpi", &start_mpi);
  module.def("prepare_exit", [](int status) {
    exit_status = status;
    Py_AtExit(after_python);
  });
}

}  // namespace plenum::python
