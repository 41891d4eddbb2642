// What tracing adds to the cheapest call there is: a get of one element in the caller's own domain.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <plenum/dsm.hpp>
#include <string>
#include <vector>

namespace {

constexpr std::size_t elements = 1024;
constexpr std::size_t burst = 15'000;

/// The median time of a get, over bursts that each fit in the ring.
template <class NextIndex>
double nanoseconds_per_get(plenum::Runtime& runtime, const plenum::Array<double>& array, NextIndex next_index) {
  const plenum::Tracing tracing(runtime);
  std::vector<double> times(21);
  double sum = 0;
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < burst; ++i) sum += array.get(next_index(i));
    time = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / burst;
    if (tracing.enabled()) tracing.summary();  // the manager empties the ring before it answers
  }
  if (sum != 0) throw plenum::Error("a new array does not hold zeros");
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  const std::string who = argc > 1 ? argv[1] : "Plenum";
  return plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
    const auto array = runtime.world().array<double>("array", elements);
    const auto print = [&](const char* name, double ns) {
      std::printf("{\"case\":\"%s\",\"layout\":\"tracing\",\"who\":\"%s\",\"ns\":%.2f}\n", name, who.c_str(), ns);
    };
    print("traced get, in order", nanoseconds_per_get(runtime, array, [](std::size_t i) { return i % elements; }));
    print("traced get, scattered", nanoseconds_per_get(runtime, array, [](std::size_t i) { return i * i % elements; }));
  });
}
