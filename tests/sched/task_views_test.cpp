// A task's views, against plain memory.

#include "support/ranks.hpp"

#include <plenum/sched.hpp>

#include <gtest/gtest.h>

#include <random>

namespace plenum {
namespace {

constexpr std::size_t tasks = 24, width = 700;

/// Each task has a band of rows, which shares pages with its neighbours'. Returns what the band should then hold.
std::vector<long> use_band(const Array<long, 2>& array, std::size_t task, std::size_t height, std::size_t& wrong) {
  std::mt19937 random(task);
  const Box<2> band{{task * height, (task + 1) * height}, {0, width}};
  std::vector<long> model(height * width, 5);
  const auto cell = [&](std::size_t i, std::size_t j) -> long& { return model[(i - band[0].begin) * width + j]; };
  if (task % 3 == 0) array.put({band[0].begin, 1}, cell(band[0].begin, 1) = 6);
  const auto all = array.read(band);
  for (int step = 0; step < 20; ++step) {
    const std::size_t i = band[0].begin + random() % height, j = random() % (width - 9);
    const long value = random() % 100;
    if (const unsigned choice = random() % 4; choice == 0) {
      array.put({i, j}, cell(i, j) = value);
    } else if (choice == 1) {
      array.accumulate({i, j}, value);
      cell(i, j) += value;
    } else {
      const auto outer = array.update({band[0], {j, j + 9}});
      if (choice == 2) {
        const auto inner = array.update({{i, i + 1}, {j, j + 2}});
        inner(i, j) += value;
        wrong += outer(i, j) != cell(i, j) + value ? 1 : 0;
      }
      outer(i, j) = cell(i, j);  // puts it back
      outer(i, j + 8) = cell(i, j + 8) = value;
      wrong += all(i, j + 8) != value || array.get({i, j + 8}) != value ? 1 : 0;
    }
    for (std::size_t at = 0; at < model.size(); ++at)
      wrong += all(band[0].begin + at / width, at % width) != model[at] ? 1 : 0;
  }
  return model;
}

TEST(TaskViews, ShowTheTasksOwnWritesAndEachOthersStores) {
  test::on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    for (const std::size_t height : {2, 30}) {  // a small view is a copy, and a large one is not
      const auto array = world.array<long, 2>("array", {tasks * height, width});
      array.fill(array.local_box(), 5);
      const auto outcome = Pool(world).try_map(tasks, [&](std::size_t task) {
        std::size_t wrong = 0;
        std::vector<long> model = use_band(array, task, height, wrong);
        if (wrong > 0 || task == 7) throw std::runtime_error(std::to_string(wrong) + " wrong");
        return model;
      });
      ASSERT_EQ(outcome.failures.size(), 1);
      EXPECT_EQ(outcome.failures[0].reason, "0 wrong");
      const auto matches = Pool(world).map(tasks, [&](std::size_t task) {
        const auto band = array.read({{task * height, (task + 1) * height}, {0, width}});
        const std::vector<long> expected = outcome.values[task].value_or(std::vector<long>(height * width, 5));
        return std::equal(expected.begin(), expected.end(), band.data()) ? 1 : 0;
      });
      EXPECT_EQ(std::ranges::count(matches, 1), tasks);
    }
  });
}

TEST(TaskViews, FromBeforeTheRunShowOnlyWhatIsCommittedInEveryLayout) {
  test::on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    for (const Home home : {Home::blocked, Home::tiled}) {
      const auto array = world.array<long, 2>("array", {2, width}, {.home = home});
      const auto all = array.read({{0, 2}, {0, width}});
      const auto outcome = Pool(world).try_map(tasks, [&](std::size_t task) {
        array.put({0, task}, 5);
        const auto own = array.update({{1, 2}, {task, task + 1}});
        own(1, task) = 5;
        if (task % 2 == 0) throw std::runtime_error("its writes are dropped");
        return all(0, task) + all(1, task);
      });
      for (std::size_t task = 0; task < tasks; ++task) {
        EXPECT_EQ(outcome.values[task], task % 2 == 0 ? std::nullopt : std::optional(0L));
        EXPECT_EQ(all(0, task) + all(1, task), task % 2 == 0 ? 0 : 10);
      }
    }
  });
}

TEST(TaskViews, KeepTheirStoresWhenOneThatClosedFirstLivesOnInAnother) {
  test::on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    constexpr std::size_t size = 1 << 15;
    const auto array = world.array<long>("array", size);
    const auto flag = world.variable<int>("flag", 0);
    Pool(world).for_each(1, [&](std::size_t) {
      std::optional first(array.read({0, size}));
      const auto small = array.read({0, 8});
      first.reset();
      const auto second = array.read({0, size});
      const auto stored = array.update({100, 108});
      stored(100) = 7;
      flag.load();  // an acquire
    });
    EXPECT_EQ(array.get(100), 7);
  });
}

}  // namespace
}  // namespace plenum
