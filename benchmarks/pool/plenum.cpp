// bench-pool CASE [POOL OPTIONS]: the pool on two workers.

#include "tasks.hpp"

#include <plenum/sched.hpp>

#include <sys/resource.h>

#include <csignal>
#include <string>

namespace plenum::bench {
namespace {

/// Also notes on standard error how many tasks ran twice.
void timed_run(const Group& world, const std::string& options, std::string_view name, std::uint64_t tasks,
               std::uint64_t steps) {
  Pool pool(world, options);
  std::uint64_t executed = 0;
  const auto task = [&executed, steps](std::size_t i) {
    spin(i, steps);
    ++executed;
  };
  pool.for_each(tasks / 10, task);
  world.barrier();
  executed = 0;
  const double seconds = seconds_of([&] { pool.for_each(tasks, task); });
  const std::uint64_t repeated = world.allreduce(executed) - tasks;
  if (world.leads()) {
    print_time(name, "Plenum", seconds, tasks);
    fmt::print(stderr, "{}: {:.3f}% ran twice, {} chunks\n", name,
               100.0 * static_cast<double>(repeated) / static_cast<double>(tasks), pool.stats().chunks);
  }
}

/// Rank 1 is ten times slower, or stops a quarter of the way through the tasks. The ideal is what the two would do
/// with no scheduling and no wasted work, at the speed that they have just shown side by side.
void impaired(const Group& world, const std::string& fault) {
  constexpr std::uint64_t tasks = 8000, steps = 10 * short_task_steps, sample = 1000;
  world.barrier();
  const double each = world.allreduce(seconds_of([] { spin(0, sample * steps); })) / 2 / sample;
  const double ideal = fault == "slow" ? each * tasks / 1.1 : each * tasks * 0.75;

  std::uint64_t executed = 0;
  const bool victim = !world.leads();
  const double seconds = seconds_of([&] {
    Pool(world, "duplicates=true, overlap=true").for_each(tasks, [&](std::size_t i) {
      spin(i, victim && fault == "slow" ? 10 * steps : steps);
      if (victim && fault != "slow" && ++executed == tasks / 4) raise(fault == "killed" ? SIGKILL : SIGSTOP);
    });
  });
  if (victim) return;
  print_time("one worker " + fault, "Plenum", seconds, tasks);
  print_time("one worker " + fault, "ideal", ideal, tasks);
}

long peak_kib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

/// The broker is a thread of one of the ranks, so their growth bounds its own.
void memory(const Group& world) {
  const long before = peak_kib();
  Pool(world).for_each(1'000'000'000, [](std::size_t i) { spin(i, 0); });
  const long growth = world.allreduce(peak_kib() - before, Op::max);
  if (world.leads()) fmt::print(stderr, "a billion tasks: peak memory grew by {} KiB\n", growth);
}

void measure(const Group& world, const std::string& name, const std::string& options) {
  if (name == "empty") {
    timed_run(world, options, "empty tasks", 100'000'000, 0);
  } else if (name == "short") {
    timed_run(world, options, "10 µs tasks", short_tasks, short_task_steps);
  } else if (name == "long") {
    timed_run(world, options, "1 ms tasks", 1001, 100 * short_task_steps);
  } else if (name == "memory") {
    memory(world);
  } else if (name == "slow" || name == "frozen" || name == "killed") {
    impaired(world, name);
  } else {
    throw UsageError("name a case: empty, short, long, memory, slow, frozen or killed");
  }
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "", options = argc > 2 ? argv[2] : "";
  return plenum::run(argc, argv,
                     [&](plenum::Runtime& runtime) { plenum::bench::measure(runtime.world(), name, options); });
}
