// Patches as datasets, loads from a corner, and attributes.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <numeric>
#include <random>

#include "support/ranks.hpp"
#include "support/scratch.hpp"

namespace plenum::test {
namespace {

/// A file whose dataset "series" has the shape {6, 20, 30}, and counts its elements.
struct Series {
  explicit Series(const Group& group) : world(group) {
    std::vector<int> values(6 * 20 * 30);
    std::iota(values.begin(), values.end(), 0);
    if (world.leads()) all.put(Patch(all).box(), values);
    save(world, file, {{"series", all}});
  }
  ~Series() { world.barrier(); }

  Group world;
  Scratch scratch;
  std::string file = world.broadcast(scratch / "series.h5");
  Array<int, 3> all = world.array<int, 3>("all", {6, 20, 30});
};

TEST(FileParts, PatchesSaveAndLoadFromAnyCorner) {
  on_compute_ranks([](Runtime& runtime) {
    const Series series(runtime.world());
    const Group& world = series.world;
    std::mt19937 random(1);
    for (int trial = 0; trial < 12; ++trial) {
      const std::size_t step = random() % 6, rows = random() % 21, columns = 1 + random() % 30;
      const std::size_t top = random() % (21 - rows), left = random() % (31 - columns);
      const auto grid = world.array<double, 2>("grid", {rows + 3, columns + 2}, {.home = static_cast<Home>(trial % 4)});
      const auto inside = grid.patch({{1, rows + 1}, {2, columns + 2}});
      if (trial % 2 == 0) {
        load(world, series.file, {Dataset("series", inside).at({step, top, left})});
      } else {
        save(world, series.file,
             {{"cut", series.all.patch({{step, step + 1}, {top, top + rows}, {left, left + columns}})}});
        EXPECT_THAT(saved_shape(world, series.file, "cut"), testing::ElementsAre(1, rows, columns));
        load(world, series.file, {Dataset("cut", inside).at(std::vector<std::size_t>(3))});
        save(world, series.file, {{"cut", inside}});
        load(world, series.file, {{"cut", inside}});
      }
      std::vector<double> found((rows + 3) * (columns + 2)), expected(found.size());
      grid.get(Patch(grid).box(), found);
      for (std::size_t n = 0; n < rows * columns; ++n) {
        const std::size_t row = n / columns, column = n % columns;
        expected[(row + 1) * (columns + 2) + column + 2] = step * 600 + (top + row) * 30 + left + column;
      }
      EXPECT_EQ(found, expected) << trial;
    }
    const auto one = world.variable<long>("one");
    load(world, series.file, {Dataset("series", one).at({5, 1, 2})});
    EXPECT_EQ(one.load(), 3032);
  });
}

TEST(FileParts, RefusalsNameBothSidesAndChangeNothing) {
  on_compute_ranks([](Runtime& runtime) {
    const Series series(runtime.world());
    const Group& world = series.world;
    const auto grid = world.array<int, 2>("grid", {20, 30});
    const Dataset step("series", grid);
    const auto expect_refused = [&](const std::function<void()>& call, const char* first, const char* second) {
      EXPECT_THAT(call,
                  testing::ThrowsMessage<UsageError>(AllOf(testing::HasSubstr(first), testing::HasSubstr(second))));
      EXPECT_EQ(grid.get({19, 29}), 0);
      EXPECT_EQ(saved_shape(world, series.file, "series").size(), 3);
    };
    const auto loading = [&](const Dataset& bad) {
      return [&, bad] { load(world, series.file, {step.at({1, 0, 0}), bad}); };
    };
    const auto saving = [&](const Dataset& bad) { return [&, bad] { save(world, series.file, {bad}); }; };
    const char* sides = "shape [6, 20, 30]) does not fit array 'grid' (int32, shape [20, 30])";
    expect_refused(loading(step.at({6, 0, 0})), sides, "from the corner [6, 0, 0] it would reach outside");
    expect_refused(loading(step.at({0, 0, 1})), sides, "[0, 0, 1]");
    expect_refused(loading(step.at({-1, 0, 0})), sides, "[-1, 0, 0]");
    expect_refused(loading(step.at({3})), sides, "an index for each of the dataset's 3 dimensions");
    expect_refused(loading(step), sides, "give the corner");
    expect_refused(loading(step.at({world.rank() == 1 ? 3 : 2, 0, 0})), "at [2, 0, 0]", "at [3, 0, 0]");
    expect_refused(loading({"series", grid.patch({{0, 21}, {0, 1}})}), "up to [21, 1]", "its shape [20, 30]");
    expect_refused(loading(Dataset("series", world.array<std::int8_t>("bytes", 30)).at({0, 4, 0})), "the value 128",
                   "at [0, 4, 8]");
    expect_refused(saving(step.at({1, 0, 0})), "the corner [1, 0, 0]", "whole datasets");
    expect_refused(saving(step.attribute("step", world.rank() == 1 ? 3 : 2)), "step = 2", "step = 3");
    expect_refused(saving(step.attribute("", 1)), "attribute ''", "needs a name");
    expect_refused(saving(step.attribute("plenum_type", 1)), "'plenum_type'", "Plenum's own");
    expect_refused(saving(step.attribute("units", std::string("m\0s", 3))), "'units'", "zero byte");
    expect_refused(saving(step.attribute("scale_factor", "0.5")), "'scale_factor'", "as a number");
    expect_refused(
        [&] {
          std::optional<decltype(grid.update(grid.local_box()))> view;
          if (world.rank() == world.size() - 1) view.emplace(grid.update(grid.local_box()));
          saving(step)();
        },
        "cannot save", "a writable view is open");
    expect_refused([&] { Checkpoint(world, {{"edge", grid.patch({{0, 1}, {0, 30}})}}); }, "'edge'", "whole objects");
  });
}

}  // namespace
}  // namespace plenum::test
