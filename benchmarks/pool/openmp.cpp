// bench-openmp: the 10 µs tasks on two threads, under whichever schedule is fastest.

#include "tasks.hpp"

#include <omp.h>

#include <algorithm>
#include <limits>
#include <utility>

int main() {
  using namespace plenum::bench;
  const auto loop = [](std::uint64_t tasks) {
#pragma omp parallel for schedule(runtime) num_threads(2)
    for (std::uint64_t task = 0; task < tasks; ++task) spin(task, short_task_steps);
  };
  double best = std::numeric_limits<double>::infinity();
  for (const auto& [kind, chunk] : {std::pair(omp_sched_static, 0), std::pair(omp_sched_dynamic, 1),
                                    std::pair(omp_sched_dynamic, 16), std::pair(omp_sched_guided, 1)}) {
    omp_set_schedule(kind, chunk);
    loop(short_tasks / 10);
    best = std::min(best, seconds_of([&] { loop(short_tasks); }));
  }
  print_time("10 µs tasks", "OpenMP, best schedule", best, short_tasks);
}
