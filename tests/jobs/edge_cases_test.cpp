// Sizes and counts at which other shared-array libraries have broken.
#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <string>
#include <vector>

#include "support/ranks.hpp"

namespace plenum::test {
namespace {

template <class Body>
void in_the_world(const Body& body) {
  on_compute_ranks([&](Runtime& runtime) { body(runtime.world()); });
}

TEST(EdgeCases, EmptyArrays) {
  in_the_world([](const Group& world) {
    const auto line = world.array<int>("line", 0);
    EXPECT_EQ(line.local_range().size(), 0U);
    line.fill(line.local_range(), 1);
    line.gather({}, {});
    line.scatter({}, {});
    EXPECT_THROW(line.get(0), UsageError);

    const auto flat = world.array<int, 2>("flat", {5, 0});
    EXPECT_EQ(world.allreduce(flat.local_range().size()), 5U);
    flat.get({{0, 5}, {0, 0}}, {});
    EXPECT_THROW(flat.put({0, 0}, 1), UsageError);
  });
}

TEST(EdgeCases, EmptyBoxesTouchNothing) {
  in_the_world([](const Group& world) {
    const auto grid = world.array<int, 2>("grid", {8, 8});
    for (const Box<2> box : {Box<2>{{3, 3}, {0, 8}}, Box<2>{{0, 8}, {5, 5}}, Box<2>{{8, 8}, {8, 8}}}) {
      grid.fill(box, 1);
      grid.put(box, std::span<const int>());
      grid.accumulate(box, std::span<const int>());
      grid.get(box, {});
      grid.prefetch(box);
      const auto unwritten = grid.write(box);
    }
    world.barrier();
    std::vector<int> all(64, -1);
    grid.get({{0, 8}, {0, 8}}, all);
    EXPECT_EQ(all, std::vector<int>(64));
  });
}

TEST(EdgeCases, ARangeThatEndsBeforeItBeginsIsRefused) {
  in_the_world([](const Group& world) {
    const auto line = world.array<int>("line", 10);
    for (const Range range : {Range{7, 3}, Range{-1, 3}, Range{3, -1}}) {
      EXPECT_THROW(line.fill(range, 1), UsageError);
      EXPECT_THROW(line.get(range, {}), UsageError);
      EXPECT_THROW(static_cast<void>(line.read(range)), UsageError);
      EXPECT_THROW(line.prefetch(range), UsageError);
    }
  });
}

TEST(EdgeCases, SharesTileTheArrayAndDifferByOneAtMost) {
  in_the_world([](const Group& world) {
    const int ranks = world.size();
    for (const int size : {1, ranks - 1, ranks, ranks + 1, 2 * ranks - 1}) {
      SCOPED_TRACE(size);
      const auto owners = world.array<int>("owners", size);
      const Range mine = owners.local_range();
      EXPECT_LE(world.allreduce(mine.size(), Op::max) - world.allreduce(mine.size(), Op::min), 1U);
      for (std::size_t i = mine.begin; i < mine.end; ++i) owners.accumulate(i, 1);
      world.barrier();
      for (int i = 0; i < size; ++i) EXPECT_EQ(owners.get(i), 1);
    }
  });
}

TEST(EdgeCases, TenThousandLiveArraysWithFewFileDescriptors) {
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit few{std::min<rlim_t>(1024, usual.rlim_max), usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &few), 0);
  in_the_world([](const Group& world) {
    std::vector<Array<int>> arrays;
    for (int k = 0; k < 10'000; ++k) {
      arrays.push_back(world.array<int>("array " + std::to_string(k), 16));
      if (k % world.size() == world.rank()) arrays.back().put(k % 16, k);
    }
    world.barrier();
    for (int k = 0; k < 10'000; k += 7) EXPECT_EQ(arrays[k].get(k % 16), k);
  });
  EXPECT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
}

#if __GLIBC_PREREQ(2, 33)  // for mallinfo2
// Fresh pages are what makes the ten-thousandth array dearer than the first. A sanitizer's heap is not counted.
TEST(EdgeCases, TenThousandArraysInOneDomainTakeLittleOfTheHeap) {
  in_the_world([](const Group& world) {
    constexpr std::size_t count = 10'000;
    constexpr std::size_t most_bytes_each = 2048;  // for a rank and its server thread together
    const auto heap_bytes = [] {
      const struct mallinfo2 heap = mallinfo2();
      return heap.uordblks + heap.hblkhd;
    };
    const Group domain = world.split(Locality::domain);
    const std::size_t before = heap_bytes();
    std::vector<Array<int>> arrays;
    for (std::size_t k = 0; k < count; ++k) {
      arrays.push_back(domain.array<int>(std::to_string(k), 16));
      if (domain.leads()) arrays.back().put(3, 7);
    }
    domain.barrier();
    for (const Array<int>& array : arrays) EXPECT_EQ(array.get(3), 7);
    EXPECT_LE(heap_bytes(), before + count * most_bytes_each);
  });
}
#endif

TEST(EdgeCases, AHundredThousandPutsOrPrefetchesBeforeAnyWait) {
  in_the_world([](const Group& world) {
    constexpr int count = 100'000;
    const int size = count * world.size();
    const auto values = world.array<int>("values", size);
    for (int i = world.rank(); i < size; i += world.size()) values.put(i, i);
    world.barrier();
    for (int i = world.rank(); i < size; i += world.size()) values.prefetch({i, i + 1});
    int wrong = 0;
    for (int i = 0; i < size; ++i) wrong += values.get(i) != i;
    EXPECT_EQ(wrong, 0);
  });
}

// In the layout "nodes", /dev/shm holds 64 MiB, as in a container.
TEST(EdgeCases, AShareLargerThanAContainersSharedMemory) {
  in_the_world([](const Group& world) {
    const auto bytes = world.array<char>("bytes", 80 << 20, {.home = Home::first});
    if (world.leads()) bytes.fill({0, bytes.shape()}, 'x');
    world.barrier();
    EXPECT_EQ(bytes.get(bytes.shape() - 1), 'x');
  });
}

}  // namespace
}  // namespace plenum::test
