#include <unistd.h>

#include <filesystem>
#include <plenum/algebra.hpp>

#include "algebra/contenders.hpp"

namespace plenum::bench {

/// Both files are in the page cache.
void time_loading_a_step(const Request& request, const Group& world) {
  const std::string name = "loading one of 100 steps of 512²";
  const Harness harness = harness_for(request, "Plenum", world);
  if (!harness.wants(name)) return;
  const std::string stem =
      world.broadcast((std::filesystem::temp_directory_path() / ("plenum-steps-" + std::to_string(getpid()))).string());
  const std::string all = stem + "-all.h5", one = stem + "-one.h5";
  const auto series = world.array<float, 3>("series", {100, 512, 512});
  const auto grid = world.array<float, 2>("grid", {512, 512});
  fill(series.patch({{63, 64}, {0, 512}, {0, 512}}), 2);
  fill(grid, 2);
  save(world, all, {{"grid", series}}, Existing::replace);
  save(world, one, {{"grid", grid}}, Existing::replace);

  const auto time_load = [&](const Harness& of, const std::string& file, const Dataset& dataset) {
    of.time_batches(
        name, 1, [&] { fill(grid, 0); }, [&] { load(world, file, {dataset}); });
    of.check(name, dot(grid, grid) == 4 * 512 * 512);
  };
  time_load(harness, all, Dataset("grid", grid).at({63, 0, 0}));
  time_load(harness_for(request, "a file of that step", world), one, {"grid", grid});
  if (!world.leads()) return;
  std::filesystem::remove(all);
  std::filesystem::remove(one);
}

}  // namespace plenum::bench
