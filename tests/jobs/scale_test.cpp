// Checks that need several GiB. Rank 0's domain is home to the arrays, and the last rank uses them.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "support/ranks.hpp"
#include "support/scratch.hpp"

namespace plenum::test {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr Layout<1> at_rank_0{.home = Home::first};

bool is_last(const Group& world) { return world.rank() == world.size() - 1; }

std::size_t peak_resident_bytes() {
  const std::string status = read_file("/proc/self/status");
  return 1024 * std::stoull(status.substr(status.find("VmHWM:") + 6));
}

// First, before other tests have grown the heap.
TEST(Scale, SweepingTenTimesTheCacheStaysWithinIt) {
  constexpr std::size_t cache = 256 * mebibyte;
  on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    if (world.split(Locality::domain).size() == world.size()) GTEST_SKIP() << "one domain has no cache";
    const auto words = world.array<std::uint64_t>("words", 10 * cache / 8, at_rank_0);
    if (world.leads()) words.fill({0, words.shape()}, 3);
    world.barrier();
    if (is_last(world)) {
      constexpr std::size_t piece = mebibyte / 8;
      std::size_t threes = 0;
      for (std::size_t begin = 0; begin < words.shape(); begin += piece) {
        const auto view = words.read({begin, begin + piece});
        threes += std::count(view.data(), view.data() + piece, 3U);
      }
      EXPECT_EQ(threes, words.shape());
    }
    world.barrier();
    const std::size_t allowed = (is_last(world) ? cache : 10 * cache) + 64 * mebibyte;
    std::cout << "rank " << world.rank() << " peaked at " << peak_resident_bytes() / mebibyte << " MiB\n";
    EXPECT_LE(peak_resident_bytes(), allowed);
    EXPECT_GE(peak_resident_bytes(), cache / 2) << "the sweep went around the cache";
  });
}

TEST(Scale, OneCallMovesOverTwoToTheThirtyOneElements) {
  on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    constexpr std::size_t size = (std::size_t{1} << 31U) + 3 * mebibyte + 5;
    const auto pattern = [](std::size_t i) { return static_cast<std::uint8_t>(i ^ (i >> 12U) ^ (i >> 28U)); };
    const auto bytes = world.array<std::uint8_t>("bytes", size, at_rank_0);
    std::vector<std::uint8_t> buffer(is_last(world) ? size : 0);

    for (std::size_t i = 0; i < buffer.size(); ++i) buffer[i] = pattern(i);
    if (is_last(world)) bytes.put({0, size}, buffer);
    world.barrier();
    for (std::size_t i = size - 1; i > mebibyte; i -= mebibyte + 1) EXPECT_EQ(bytes.get(i), pattern(i)) << i;
    world.barrier();

    if (is_last(world)) {
      std::fill(buffer.begin(), buffer.end(), 0);
      bytes.get({0, size}, buffer);
      std::size_t wrong = 0;
      for (std::size_t i = 0; i < size; ++i) wrong += buffer[i] != pattern(i);
      EXPECT_EQ(wrong, 0U);
      bytes.fill({1, size}, 9);
    }
    world.barrier();
    if (world.leads()) {
      const auto all = bytes.read({0, size});
      EXPECT_EQ(static_cast<std::size_t>(std::count(all.data(), all.data() + size, 9)), size - 1);
    }
  });
}

}  // namespace
}  // namespace plenum::test
