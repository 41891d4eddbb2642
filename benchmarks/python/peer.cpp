// The slices of cases.py, from C++.

#include <plenum/dsm.hpp>

#include <vector>

#include "../dsm/harness.hpp"

int main(int argc, char** argv) {
  using namespace plenum;
  return bench::benchmark_main(argc, argv, [&](const bench::Request& request) {
    return run(argc, argv, [&](Runtime& runtime) {
      const Group world = runtime.world();
      const bench::Harness harness(request, "C++", world.comm(), [&] { world.barrier(); });
      const auto array = world.array<double, 2>("a", {1024, 1024});
      const Box<2> box{{512, 640}, {0, 1024}};
      std::vector<double> values(128 * 1024, 1.0);
      const auto time = [&](const std::string& name, const auto& step) {
        if (!harness.wants(name)) return;
        harness.time_loop(name, [&](std::size_t count) {
          for (std::size_t i = 0; i < count && world.leads(); ++i) step();
        });
      };
      time("put a 1 MiB slice", [&] { array.put(box, values); });
      time("get a 1 MiB slice", [&] { array.get(box, values); });
    });
  });
}
