// A run's peak memory follows its data, on every rank. Each test needs a job of its own.

#include "support/ranks.hpp"

#include <plenum/sched.hpp>

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>

namespace plenum {
namespace {

constexpr std::size_t megabyte = 1'000'000;

std::size_t peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * std::size_t{1024};
}

template <class Body>
void expect_peak_below(std::size_t bytes, const Body& body) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer keeps freed memory";
#endif
  test::on_compute_ranks([&](Runtime& runtime) {
    const Group world = runtime.world();
    world.barrier();
    const std::size_t idle = peak_bytes();
    body(world);
    const std::size_t growth = world.allreduce(peak_bytes() - idle, Op::max);
    if (world.leads()) std::cout << "the peak grew by " << growth / megabyte << " MB\n";
    EXPECT_LT(growth, bytes);
  });
}

TEST(Memory, histogram) {
  expect_peak_below(8 * megabyte, [](const Group& world) {
    const auto bins = world.array<long>("bins", 16);
    Pool(world).for_each(1, [&](std::size_t) {
      for (std::size_t i = 0; i < 1'600'000; ++i) bins.accumulate(i * 7 % 16, 1);
    });
    EXPECT_EQ(bins.get(9), 100'000);
  });
}

TEST(Memory, reduction) {
  using Vector = std::vector<long>;
  constexpr std::size_t length = 100'000;
  expect_peak_below(160 * length * sizeof(long), [](const Group& world) {
    const auto add = [](Vector sum, const Vector& more) {
      std::ranges::transform(sum, more, sum.begin(), std::plus());
      return sum;
    };
    const auto ones = [](std::size_t) { return Vector(length, 1); };
    EXPECT_EQ(Pool(world).reduce(4000, Vector(length), ones, add), Vector(length, 4000));
  });
}

TEST(Memory, failures) {
  static constexpr std::size_t tasks = 500'000;
  expect_peak_below(8 * tasks, [](const Group& world) {
    try {
      Pool(world).for_each(tasks, [](std::size_t) { throw std::runtime_error("cannot open the input file"); });
      ADD_FAILURE();
    } catch (const TasksFailed& error) {
      EXPECT_EQ(error.failures().size(), tasks);
      EXPECT_EQ(error.failures().back().task, tasks - 1);
      EXPECT_EQ(error.failures()[77].reason, "cannot open the input file");
    }
  });
}

TEST(Memory, results) {
  expect_peak_below(3 * 32 * megabyte, [](const Group& world) {
    EXPECT_EQ(Pool(world).map(4 * megabyte, std::identity()).at(1234567), 1234567);
  });
}

TEST(Memory, result) {
  // The broker's copy may last until the slowest rank has its own.
  expect_peak_below(310 * megabyte, [](const Group& world) {
    const auto texts = Pool(world).map(1, [](std::size_t) { return std::string(100 * megabyte, 'x'); });
    EXPECT_EQ(std::ranges::count(texts.at(0), 'x'), 100 * megabyte);
  });
}

TEST(Memory, view) {
  expect_peak_below(300 * megabyte, [](const Group& world) {
    const auto array = world.array<std::size_t>("array", 100 * megabyte / sizeof(std::size_t));
    Pool(world).for_each(1, [&](std::size_t) {
      const auto view = array.update({0, array.shape()});
      for (std::size_t i = 0; i < array.shape(); ++i) view(i) = i;
    });
    EXPECT_EQ(array.get(array.shape() - 1), array.shape() - 1);
  });
}

}  // namespace
}  // namespace plenum
