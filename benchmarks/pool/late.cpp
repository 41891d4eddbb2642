// bench-late TASKS MILLISECONDS [POOL OPTIONS]: a run for workers with the label "late" alone, which late.py starts.

#include "nap.hpp"

#include <plenum/sched.hpp>

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <string>

namespace plenum::bench {
namespace {

long peak_kib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

void measure(const Group& world, std::size_t tasks, int milliseconds, const std::string& options) {
  load_jobs(NAP_PLUGIN);
  Pool pool = Pool(world, options).bind([](std::size_t) { return Place::labelled("late"); });
  const long before = peak_kib();
  const auto threads = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
  fmt::print("ready\n");
  std::fflush(stdout);
  std::vector<Nap> naps{{}};
  if (tasks > 0) naps = pool.map(tasks, NamedTask<Nap>("nap", milliseconds));
  fmt::print(R"({{"begin": {}, "end": {}, "workers": {}, "kib": {}, "threads": {}}})"
             "\n",
             std::ranges::min(naps, {}, &Nap::begin_ns).begin_ns, std::ranges::max(naps, {}, &Nap::end_ns).end_ns,
             pool.stats().workers_joined, peak_kib() - before, threads());
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  return plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
    if (argc < 3) throw plenum::UsageError("give the number of tasks, and their milliseconds");
    plenum::bench::measure(runtime.world(), std::stoull(argv[1]), std::stoi(argv[2]), argc > 3 ? argv[3] : "");
  });
}
