// Times one job of a given size. Each size needs a launch of its own: a job that follows another in one process finds
// its pages already there, which makes only small jobs cheaper.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>
#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "common/json.hpp"
#include "common/verdict.hpp"

namespace plenum::bench {
namespace {

/// Returns whether its answer was right.
using Job = bool (*)(const Group&, std::size_t count);

constexpr Layout<1> at_rank_0{.home = Home::first};

std::vector<Array<int>> make_arrays(const Group& world, std::size_t count) {
  std::vector<Array<int>> arrays;
  arrays.reserve(count);
  for (std::size_t k = 0; k < count; ++k) arrays.push_back(world.array<int>(fmt::format("array {}", k), 16, at_rank_0));
  return arrays;
}

bool use_arrays(const Group& world, std::size_t count) {
  const std::vector<Array<int>> arrays = make_arrays(world, count);
  for (std::size_t k = 0; world.rank() == 1 && k < count; ++k) arrays[k].put(0, 1);
  world.barrier();
  return std::ranges::all_of(arrays, [](const Array<int>& array) { return array.get(0) == 1; });
}

/// One task writes each array and reads it back.
bool use_arrays_in_a_task(const Group& world, std::size_t count) {
  const std::vector<Array<int>> arrays = make_arrays(world, count);
  const auto task = [&](std::size_t /*number*/) {
    std::size_t sum = 0;
    for (const Array<int>& array : arrays) {
      array.put(0, 1);
      sum += array.get(0);
    }
    return sum;
  };
  return Pool(world).reduce(1, std::size_t{0}, task, std::plus()) == count;
}

bool use_elements(const Group& world, std::size_t count) {
  const auto values = world.array<std::uint64_t>("values", count, at_rank_0);
  for (std::size_t i = 0; world.rank() == 1 && i < count; ++i) values.put(i, i);
  world.barrier();
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += values.get(i);
  return sum == count * (count - 1) / 2;
}

void time_job(const Group& world, Job job, std::size_t count) {
  world.barrier();
  const app::Stopwatch stopwatch;
  if (!job(world, count)) throw Error("Plenum gave a wrong answer");
  world.barrier();  // until the servers have heard that the handles are gone
  if (world.leads()) fmt::print("{}\n", app::Json::object({{"seconds", stopwatch.seconds()}}).dump());
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  using namespace plenum::bench;
  const std::map<std::string, Job> jobs{
      {"arrays", use_arrays}, {"arrays in a task", use_arrays_in_a_task}, {"elements", use_elements}};
  std::string things;
  std::uint64_t count = 0;
  plenum::app::CommandLine command("bench-scale", "Makes, writes, reads and frees arrays or elements, on two ranks.");
  command.count("count", count, "How many", 1).required();
  command.choice("things", things, {"arrays", "arrays in a task", "elements"}, "Of what").required();
  return command.run(argc, argv, [&] {
    return plenum::run(argc, argv,
                       [&](plenum::Runtime& runtime) { time_job(runtime.world(), jobs.at(things), count); });
  });
}
