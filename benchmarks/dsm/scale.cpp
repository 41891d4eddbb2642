// Whether time grows in step with a job. Ten small jobs run against one large one, so that both are equally exposed to
// the machine's noise.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <plenum/dsm.hpp>
#include <vector>

#include "common/verdict.hpp"
#include "harness.hpp"

namespace plenum::bench {
namespace {

constexpr Layout<1> at_rank_0{.home = Home::first};

bool use_arrays(const Group& world, std::size_t count) {
  std::vector<Array<int>> arrays;
  for (std::size_t k = 0; k < count; ++k) {
    arrays.push_back(world.array<int>(fmt::format("array {}", k), 16, at_rank_0));
    if (world.rank() == 1) arrays.back().put(0, 1);
  }
  world.barrier();
  return std::ranges::all_of(arrays, [](const Array<int>& array) { return array.get(0) == 1; });
}

bool use_elements(const Group& world, std::size_t count) {
  const auto values = world.array<std::uint64_t>("values", count, at_rank_0);
  for (std::size_t i = 0; world.rank() == 1 && i < count; ++i) values.put(i, i);
  world.barrier();
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += values.get(i);
  return sum == count * (count - 1) / 2;
}

void compare_sizes(const Request& request, const Group& world, const char* things, std::size_t small,
                   bool (*job)(const Group&, std::size_t)) {
  const std::string name = fmt::format("growth from {} {}", small, things);
  if (name.find(request.only) == std::string::npos) return;
  const auto nanoseconds = [&](int times, std::size_t count) {
    world.barrier();
    const app::Stopwatch stopwatch;
    for (int time = 0; time < times; ++time) {
      if (!job(world, count)) throw Error(fmt::format("Plenum gave a wrong answer for '{}'", name));
    }
    return 1e9 * world.allreduce(stopwatch.seconds(), Op::max) / times;
  };
  const double each = nanoseconds(10, small);
  const double large = nanoseconds(1, 10 * small);
  if (!world.leads()) return;
  print_sample(name, request.layout, "Plenum", each);
  print_sample(name, request.layout, "ten times as many", large);
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  using namespace plenum::bench;
  return benchmark_main(argc, argv, [&](const Request& request) {
    return plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
      compare_sizes(request, runtime.world(), "arrays", 1000, use_arrays);
      compare_sizes(request, runtime.world(), "arrays", 5000, use_arrays);
      compare_sizes(request, runtime.world(), "elements", 2'000'000, use_elements);
    });
  });
}
