#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <plenum/plenum.h>

#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "support/ranks.hpp"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Pair = std::array<int64_t, 2>;

#define ASSERT_OK(call) ASSERT_EQ(call, PLENUM_OK) << plenum_last_error()

void expect_refused(int status, const std::string& words) {
  EXPECT_EQ(status, PLENUM_ERROR_USAGE) << words;
  EXPECT_THAT(plenum_last_error(), HasSubstr(words));
}

/// Each compute rank has a 6 x 5 grid of doubles and a pool.
class CInterface : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(plenum_open(MPI_COMM_WORLD, plenum::test::layout_options().c_str(), &runtime));
    ASSERT_OK(plenum_computes(runtime, &computes));
    world = runtime.world;
    if (computes == 0) return expect_refused(plenum_barrier(world), "set aside");
    ASSERT_OK(plenum_group_rank(world, &rank));
    ASSERT_OK(plenum_group_size(world, &size));
    ASSERT_OK(plenum_array_create(world, "grid", PLENUM_DOUBLE, 2, shape.data(), nullptr, &grid));
    ASSERT_OK(plenum_pool_create(world, nullptr, &pool));
  }
  void TearDown() override {
    if (runtime.id == 0) return;
    ASSERT_OK(plenum_close(&runtime));
  }

  double at(int64_t i, int64_t j) const {
    double value = -1;
    EXPECT_EQ(plenum_get(grid, Pair{i, j}.data(), PLENUM_DOUBLE, &value), PLENUM_OK);
    return value;
  }

  const Pair origin{0, 0}, shape{6, 5};
  const double one = 1;
  plenum_runtime runtime{};
  plenum_group world{};
  plenum_array grid{};
  plenum_pool pool{};
  int computes = 0, rank = 0, size = 0;
};

TEST_F(CInterface, CutsArraysTakesStridesAndCombinesVectors) {
  if (computes == 0) return;
  std::vector<int64_t> edges(size - 1);
  std::iota(edges.begin(), edges.end(), 1);
  const std::array<plenum_cuts, 2> cuts{{{nullptr, 0}, {edges.data(), size - 1}}};
  ASSERT_OK(plenum_array_create_cut(world, "cut", PLENUM_DOUBLE, 2, shape.data(), nullptr, cuts.data(), &grid));
  Pair begin{}, end{};
  ASSERT_OK(plenum_local_box(grid, begin.data(), end.data()));
  EXPECT_EQ(begin, (Pair{0, rank}));
  for (int64_t i = 0; i < 6; ++i) {
    const auto value = static_cast<double>(10 * i + rank);
    ASSERT_OK(plenum_put(grid, Pair{i, rank}.data(), PLENUM_DOUBLE, &value));
  }
  ASSERT_OK(plenum_box_of(grid, size - 1, begin.data(), end.data()));
  EXPECT_EQ(end, shape);
  expect_refused(plenum_box_of(grid, size, begin.data(), end.data()), "has no rank");

  std::vector<int> counts(5000, rank);
  ASSERT_OK(plenum_allreduce_many(world, PLENUM_INT32, counts.data(), 4000, PLENUM_MAX));
  ASSERT_OK(plenum_broadcast_many(world, PLENUM_INT32, counts.data() + 4000, 1000, 0));
  EXPECT_THAT((Pair{counts[3999], counts[4000]}), ElementsAre(size - 1, 0));

  std::array<double, 30> transposed{};
  const Pair columns_first{1, 6};
  ASSERT_OK(
      plenum_get_strided(grid, origin.data(), shape.data(), PLENUM_DOUBLE, transposed.data(), columns_first.data()));
  EXPECT_EQ(transposed[6 * (size - 1) + 4], 40 + size - 1);
  expect_refused(
      plenum_get_strided(grid, origin.data(), shape.data(), PLENUM_DOUBLE, transposed.data(), Pair{1, 5}.data()),
      "[1, 5]");
  ASSERT_OK(plenum_barrier(world));
  const double twice = 2;
  ASSERT_OK(plenum_add_strided(grid, origin.data(), shape.data(), PLENUM_DOUBLE, &twice, transposed.data(),
                               columns_first.data()));
  ASSERT_OK(plenum_add_box(grid, Pair{4, 0}.data(), Pair{5, 1}.data(), PLENUM_DOUBLE, &twice, &one, 1));
  ASSERT_OK(plenum_barrier(world));
  EXPECT_EQ(at(4, 0), 40 + 82 * size);
}

TEST_F(CInterface, SharesElementsBoxesAndViews) {
  if (computes == 0) return;
  plenum_array_info info{};
  ASSERT_OK(plenum_array_inquire(grid, &info));
  for (int64_t k = info.local_begin * 5; k < info.local_end * 5; ++k) {
    const auto value = static_cast<double>(k);
    ASSERT_OK(plenum_put(grid, Pair{k / 5, k % 5}.data(), PLENUM_DOUBLE, &value));
  }
  ASSERT_OK(plenum_barrier(world));
  for (int k = 0; k < 30; ++k) EXPECT_EQ(at(k / 5, k % 5), k);
  ASSERT_OK(plenum_barrier(world));

  const Pair begin{2, 1}, end{4, 3};
  const std::array<int64_t, 4> corners{0, 0, 5, 4};
  std::array<double, 4> box{1, 1, 1, 1};
  ASSERT_OK(plenum_accumulate_box(grid, begin.data(), end.data(), PLENUM_DOUBLE, box.data(), 4, PLENUM_SUM));
  ASSERT_OK(plenum_scatter_accumulate(grid, corners.data(), PLENUM_DOUBLE, box.data(), 2, PLENUM_MAX));
  ASSERT_OK(plenum_barrier(world));
  ASSERT_OK(plenum_get_box(grid, begin.data(), end.data(), PLENUM_DOUBLE, box.data(), 4));
  EXPECT_THAT(box, ElementsAre(11 + size, 12 + size, 16 + size, 17 + size));
  ASSERT_OK(plenum_gather(grid, corners.data(), PLENUM_DOUBLE, box.data(), 2));
  EXPECT_THAT(box, ElementsAre(1, 29, 16 + size, 17 + size));
  ASSERT_OK(plenum_barrier(world));

  if (rank == size - 1) {
    void* data = nullptr;
    Pair strides{};
    plenum_view view{};
    ASSERT_OK(
        plenum_view_open(grid, begin.data(), end.data(), PLENUM_UPDATE, PLENUM_DOUBLE, &data, strides.data(), &view));
    static_cast<double*>(data)[strides[0] + strides[1]] *= -1;
    ASSERT_OK(plenum_view_close(&view));
  }
  ASSERT_OK(plenum_barrier(world));
  EXPECT_EQ(at(3, 2), -17 - size);
}

TEST_F(CInterface, SynchronisesThroughVariablesAndMutexes) {
  if (computes == 0) return;
  plenum_mutex mutex{};
  plenum_variable arrived{};
  ASSERT_OK(plenum_mutex_create(world, "mutex", &mutex));
  ASSERT_OK(plenum_variable_create(world, "arrived", PLENUM_INT32, nullptr, &arrived));
  ASSERT_OK(plenum_lock(mutex, PLENUM_EXCLUSIVE));
  const double next = at(0, 0) + 1;
  ASSERT_OK(plenum_put(grid, origin.data(), PLENUM_DOUBLE, &next));
  ASSERT_OK(plenum_unlock(mutex, PLENUM_EXCLUSIVE));
  int seen = 0;
  for (int exchanged = 0; exchanged == 0;) {
    const int desired = seen + 1;
    ASSERT_OK(plenum_variable_compare_exchange(arrived, PLENUM_INT32, &seen, &desired, &exchanged));
  }
  while (seen < size) ASSERT_OK(plenum_variable_wait(arrived, PLENUM_INT32, &seen));
  EXPECT_EQ(at(0, 0), size);
}

TEST_F(CInterface, FindsASubgroupsStructByPath) {
  if (computes == 0) return;
  plenum_group half{};
  plenum_variable own{}, found{};
  Pair value{rank, 7};
  ASSERT_OK(plenum_group_split(world, rank % 2 == 0 ? "even" : "odd", &half));
  ASSERT_OK(plenum_variable_create(half, "pair", PLENUM_BYTES(sizeof value), &value, &own));
  ASSERT_OK(plenum_variable_open(runtime, "odd/pair", PLENUM_BYTES(sizeof value), &found));
  ASSERT_OK(plenum_variable_load(found, PLENUM_BYTES(sizeof value), &value));
  EXPECT_THAT(value, ElementsAre(1, 7));
  ASSERT_OK(plenum_barrier(world));
}

TEST_F(CInterface, RefusesBadHandles) {
  if (computes == 0) return;
  double value = 0;
  const auto get = [&](plenum_array array) { return plenum_get(array, origin.data(), PLENUM_DOUBLE, &value); };
  expect_refused(get({}), "plenum_get: the array handle is null");
  expect_refused(get({pool.id}), "is not one");
  std::mt19937_64 random(7);
  for (int i = 0; i < 300; ++i) expect_refused(get({random() >> (i % 60) | 2}), "the array handle");

  plenum_array copy = grid;
  ASSERT_OK(plenum_array_free(&grid));
  ASSERT_OK(plenum_array_create(world, "grid", PLENUM_DOUBLE, 2, shape.data(), nullptr, &grid));
  expect_refused(get(copy), "stale");
  expect_refused(plenum_array_free(&copy), "stale");

  copy = grid;
  plenum_runtime old = runtime;
  ASSERT_OK(plenum_region_begin(runtime, "left open"));
  EXPECT_EQ(get(copy), PLENUM_OK);
  plenum_view view{};
  void* data = nullptr;
  ASSERT_OK(plenum_view_open(grid, origin.data(), shape.data(), PLENUM_READ, PLENUM_DOUBLE, &data, nullptr, &view));
  ASSERT_OK(plenum_close(&runtime));
  expect_refused(get(copy), "its runtime was closed");
  expect_refused(plenum_view_close(&view), "stale");
  expect_refused(plenum_close(&old), "stale");
}

TEST_F(CInterface, RefusesBadArguments) {
  if (computes == 0) return;
  double value = at(0, 0);
  plenum_array other{};
  expect_refused(plenum_get(grid, origin.data(), PLENUM_INT64, &value), "is double, but the call gives int64");
  expect_refused(plenum_get(grid, origin.data(), PLENUM_SUM, &value), "is not a type");
  expect_refused(plenum_get(grid, nullptr, PLENUM_DOUBLE, &value), "index is NULL");
  expect_refused(plenum_get(grid, origin.data(), PLENUM_DOUBLE, nullptr), "value is NULL");
  expect_refused(plenum_get(grid, Pair{0, 5}.data(), PLENUM_DOUBLE, &value), "[0, 5] is out of bounds");
  expect_refused(plenum_put(grid, Pair{1, -1}.data(), PLENUM_DOUBLE, &one), "[1, -1] is out of bounds");
  expect_refused(plenum_put_box(grid, origin.data(), shape.data(), PLENUM_DOUBLE, &one, 1), "30 elements");
  expect_refused(plenum_gather(grid, origin.data(), PLENUM_DOUBLE, &value, -1), "negative");
  expect_refused(plenum_accumulate(grid, origin.data(), PLENUM_DOUBLE, &one, PLENUM_BIT_OR), "integer");
  expect_refused(plenum_accumulate(grid, origin.data(), PLENUM_DOUBLE, &one, 0), "not an operation");
  expect_refused(plenum_array_create(world, "a", PLENUM_INT8, 5, shape.data(), nullptr, &other), "not 5");
  expect_refused(plenum_array_open(runtime, "grid", PLENUM_FLOAT, 2, &other), "double");
  expect_refused(plenum_for_each(pool, 1, nullptr, nullptr), "task is NULL");
  expect_refused(plenum_push(PLENUM_DOUBLE, &one), "no task");
  expect_refused(plenum_region_end(runtime), "no region");
  const plenum_dataset neither{"grid", {}, {}};
  expect_refused(plenum_save(world, "unused.h5", &neither, 1), "either an array or a variable");
  expect_refused(plenum_save_with(world, "unused.h5", nullptr, 0, PLENUM_SUM), "PLENUM_EXISTING_REPLACE");
  ASSERT_OK(plenum_array_create(world, "complex", PLENUM_DOUBLE_COMPLEX, 1, shape.data(), nullptr, &other));
  expect_refused(plenum_fetch_add(other, origin.data(), PLENUM_DOUBLE_COMPLEX, &one, &value), "integer or real");
  EXPECT_EQ(at(0, 0), 0);
}

TEST_F(CInterface, FailsATaskAlone) {
  if (computes == 0) return;
  const auto task = [](int64_t i, void* result, void* context) -> int {
    const plenum_array array = *static_cast<plenum_array*>(context);
    plenum_view view{};
    void* data = nullptr;
    plenum_check(plenum_view_open(array, Pair{i, 0}.data(), Pair{i + 1, 1}.data(), PLENUM_WRITE, PLENUM_DOUBLE, &data,
                                  nullptr, &view));
    if (data != nullptr) *static_cast<double*>(data) = 1;
    *static_cast<int16_t*>(result) = static_cast<int16_t>(i * i);
    return i == 2 ? plenum_set_error(PLENUM_ERROR, "two is odd") : i == 4 ? 42 : PLENUM_OK;
  };
  std::vector<int16_t> squares(7, -1);
  EXPECT_EQ(plenum_map(pool, 7, task, &grid, PLENUM_INT16, squares.data()), PLENUM_ERROR_TASKS_FAILED);
  EXPECT_THAT(squares, ElementsAre(0, 1, -1, 9, -1, 25, -1));
  for (int i = 0; i < 6; ++i) EXPECT_EQ(at(i, 0), squares[i] < 0 ? 0 : 1) << i;
  int64_t failed = 0, number = 0;
  const char* reason = nullptr;
  for (const char* words : {"two is odd", "returned 42", "out of bounds"}) {
    ASSERT_OK(plenum_pool_failure(pool, number++, &failed, &reason));
    EXPECT_EQ(failed, 2 * number);
    EXPECT_THAT(reason, HasSubstr(words));
  }
  expect_refused(plenum_pool_failure(pool, number, &failed, &reason), "had 3");
}

TEST_F(CInterface, ReducesInOrder) {
  if (computes == 0) return;
  // Runs of tasks join only if they touch, so any other order shows.
  using Run = std::array<int64_t, 40>;
  const auto single = [](int64_t i, void* result, void*) -> int {
    *static_cast<Run*>(result) = {i, i + 1};
    return PLENUM_OK;
  };
  const auto join = [](void* left, const void* right, void*) {
    Run& first = *static_cast<Run*>(left);
    const Run& second = *static_cast<const Run*>(right);
    first[1] = first[1] == second[0] ? second[1] : -1;
  };
  Run all{};
  ASSERT_OK(plenum_reduce_with(pool, 1001, single, nullptr, PLENUM_BYTES(sizeof all), &all, join));
  EXPECT_EQ(all[1], 1001);

  const auto root = [](int64_t i, void* result, void*) -> int {
    *static_cast<double*>(result) = std::sqrt(i);
    return PLENUM_OK;
  };
  double largest = 3;
  ASSERT_OK(plenum_reduce(pool, 101, root, nullptr, PLENUM_DOUBLE, &largest, PLENUM_MAX));
  EXPECT_EQ(largest, 10);
}

TEST_F(CInterface, ExploresATree) {
  if (computes == 0) return;
  const auto visit = [](const void* item, void* context) -> int {
    const double count = 1;
    const int child = *static_cast<const int*>(item) + 1;
    for (int i = 0; i < 2 && child < 6; ++i) plenum_check(plenum_push(PLENUM_INT32, &child));
    return plenum_accumulate(*static_cast<plenum_array*>(context), Pair{child - 1, 0}.data(), PLENUM_DOUBLE, &count,
                             PLENUM_SUM);
  };
  const int depth = 0;
  ASSERT_OK(plenum_explore(pool, 1, visit, &grid, PLENUM_INT32, &depth));
  for (int i = 0; i < 6; ++i) EXPECT_EQ(at(i, 0), 1 << i);
}

}  // namespace
