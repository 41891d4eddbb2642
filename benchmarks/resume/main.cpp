// bench-resume CASE DIRECTORY: what keeping a job's state costs, on two ranks. DIRECTORY is that of the option.

#include "pool/tasks.hpp"

#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>

#include <sys/resource.h>
#include <boost/serialization/vector.hpp>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace plenum::bench {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// Each task also writes an element, and gives a result.
void tasks(const Group& world, std::string_view name, std::uint64_t count, std::uint64_t steps) {
  Pool pool(world, "resumable=true");
  const auto cells = world.array<double>("cells", count);
  const auto task = [&](std::size_t i) {
    spin(i, steps);
    cells.put(i, 1.0);
    return i;
  };
  pool.map(count / 10, task);
  const double seconds = seconds_of([&] { pool.map(count, task); });
  if (world.leads())
    print_time(name, std::getenv("PLENUM_OPTIONS") != nullptr ? "Plenum" : "no checkpoint", seconds, count);
}

/// The peer copies between pages that it has used before.
void pause(const Group& world) {
  constexpr std::size_t length = 1024 * mebibyte / sizeof(double);
  const auto cells = world.array<double>("cells", length);
  cells.fill(cells.local_range(), 1.0);
  if (world.leads()) {
    std::vector<double> from(length, 1.0), to(length, 2.0);
    print_time("the pause for 1 GiB", "memcpy",
               seconds_of([&] { std::memcpy(to.data(), from.data(), length * sizeof(double)); }), 1);
    if (to != from) throw Error("the copy is wrong");
  }
  Checkpoint checkpoint(world, {{"cells", cells}});
  const double seconds = seconds_of([&] { checkpoint.offer(); });
  if (world.leads()) print_time("the pause for 1 GiB", "Plenum", seconds, 1);
}

/// The first launch fails at its end, and so leaves its state.
void many(const Group& world, std::chrono::steady_clock::time_point start) {
  std::uint64_t executed = 0;
  Pool(world, "resumable=true").for_each(100'000'000, [&](std::size_t) { ++executed; });
  if (world.allreduce(executed) > 0) throw Error("stopped on purpose");
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (world.leads()) print_time("from main to the end of 10⁸ restored tasks", "Plenum", time.count(), 1);
}

/// The first launch is killed at the task in KILL_AT, and the second tells how much of the work before it runs again.
void killed(const Group& world) {
  const std::size_t last = std::stoull(std::getenv("KILL_AT"));
  const bool is_first = std::getenv("IS_FIRST") != nullptr;
  double again = 0;
  Pool(world, "resumable=true policy=self").for_each(last + 1, [&](std::size_t i) {
    if (i == last && is_first) std::raise(SIGKILL);
    again += seconds_of([&] { spin(i, 100 * short_task_steps); });
  });
  again = world.allreduce(again, Op::max);
  if (world.leads()) print_time("work lost to SIGKILL, for each worker", "Plenum", again, 1);
}

void journal(const Group& world, const std::filesystem::path& directory, std::size_t count, std::uint64_t steps) {
  constexpr std::size_t tiles = 2048, tile = 4096;
  const auto sums = world.array<double>("sums", tiles * tile);
  const std::vector<double> ones(tile, 1.0);
  Pool pool(world, "resumable=true");
  std::uintmax_t most = 0;
  pool.on_progress([&](std::size_t, std::size_t) {
    std::uintmax_t bytes = 0;
    std::error_code gone;
    for (const auto& entry : std::filesystem::directory_iterator(directory)) {
      if (const std::uintmax_t size = entry.file_size(gone); !gone) bytes += size;
    }
    most = std::max(most, bytes);
  });
  pool.for_each(count, [&](std::size_t i) {
    spin(i, steps);
    sums.accumulate({i * 77 % tiles * tile, (i * 77 % tiles + 1) * tile}, ones);
  });
  most = world.allreduce(most, Op::max);
  if (world.leads()) {
    fmt::print(stderr, "adding to a 64 MiB array {} times over: the journal peaked at {:.2f} times its size\n",
               count / tiles, static_cast<double>(most) / (tiles * tile * sizeof(double)));
  }
}

void stream(const Group& world) {
  constexpr std::size_t each = 100'000, count = 100'000;
  std::size_t bytes = 0;
  const double seconds = seconds_of([&] {
    Pool(world, "resumable=true")
        .stream(
            count, [](std::size_t i) { return std::vector<char>(each, static_cast<char>(i)); },
            [&](std::size_t, const std::vector<char>& result) { bytes += result.size(); });
  });
  if (world.allreduce(bytes) != each * count) throw Error("results are missing");
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const long peak = world.allreduce(usage.ru_maxrss, Op::max);
  if (!world.leads()) return;
  const char* who = std::getenv("PLENUM_OPTIONS") != nullptr ? "Plenum" : "no checkpoint";
  print_time("a stream of 10 GB", who, seconds, 1);
  fmt::print(stderr, "a stream of 10 GB, {}: the largest process peaked at {} MiB\n", who, peak / 1024);
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  using namespace plenum::bench;
  const auto start = std::chrono::steady_clock::now();
  return plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
    const plenum::Group world = runtime.world();
    const std::string name = argc == 3 ? argv[1] : "";
    if (name == "long") return tasks(world, "1 ms tasks", 5000, 100 * short_task_steps);
    if (name == "short") return tasks(world, "10 µs tasks", 10 * short_tasks, short_task_steps);
    if (name == "pause") return pause(world);
    if (name == "many") return many(world, start);
    if (name == "killed") return killed(world);
    if (name == "journal") return journal(world, argv[2], 20'480, 100 * short_task_steps);
    if (name == "busy_journal") return journal(world, argv[2], 400'000, 4 * short_task_steps);
    if (name == "stream") return stream(world);
    throw plenum::UsageError("give a case and a directory");
  });
}
