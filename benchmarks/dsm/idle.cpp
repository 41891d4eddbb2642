// The CPU time that each rank set aside uses in a second in which the compute ranks ask for nothing.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>
#include <thread>
#include <vector>

#include "common/verdict.hpp"
#include "harness.hpp"

namespace plenum::bench {
namespace {

double cpu_nanoseconds(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) {
    throw Error("cannot read another rank's CPU time: run all ranks on one machine");
  }
  return 1e9 * static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec);
}

void time_idle_ranks(const Request& request) {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  std::vector<pid_t> processes(size);
  const pid_t self = getpid();
  MPI_Allgather(&self, 1, MPI_INT, processes.data(), 1, MPI_INT, MPI_COMM_WORLD);

  Runtime runtime(MPI_COMM_WORLD, "servers=1,tracers=1");
  if (!runtime.computes()) return;
  const Group world = runtime.world();
  Pool(world).for_each(100, [](std::size_t) {});
  world.barrier();
  if (!world.leads()) return;

  processes.erase(processes.begin(), processes.begin() + world.size());
  std::vector<double> used;
  used.reserve(processes.size());
  const app::Stopwatch stopwatch;
  for (const pid_t process : processes) used.push_back(-cpu_nanoseconds(process));
  std::this_thread::sleep_for(std::chrono::seconds(1));
  for (std::size_t k = 0; k < processes.size(); ++k) used[k] += cpu_nanoseconds(processes[k]);
  print_sample("busiest idle server or tracer, CPU time a second", request.layout, "Plenum",
               *std::max_element(used.begin(), used.end()) / stopwatch.seconds());
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  return plenum::bench::benchmark_main(argc, argv, [&](const auto& request) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    plenum::bench::time_idle_ranks(request);
    return MPI_Finalize();
  });
}
