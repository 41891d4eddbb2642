// Views change what the program stores through them, and nothing else, in every layout.

#include "support/ranks.hpp"

#include <plenum/dsm.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <mutex>

namespace plenum {
namespace {

std::vector<long> all_of(const Array<long>& array) {
  std::vector<long> values(array.shape());
  array.get({0, values.size()}, values);
  return values;
}

TEST(Views, ChangeOnlyWhatWasStoredEvenWhileAnExceptionUnwinds) {
  test::on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    const auto array = world.array<long>("array", 4096);
    array.fill(array.local_range(), 7);
    world.barrier();
    try {
      const auto view = array.write({0, 4096});
      view(4095 - world.rank()) = 0;
      view(world.rank()) += 1;
      throw std::range_error("unwinding");
    } catch (const std::range_error&) {
    }
    world.barrier();
    std::vector<long> expected(4096, 7);
    std::fill_n(expected.begin(), world.size(), 8);
    std::fill_n(expected.rbegin(), world.size(), 0);
    EXPECT_EQ(all_of(array), expected);
  });
}

TEST(Views, TakePartInBarriersWhileTheyAreOpen) {
  test::on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    const auto array = world.array<long>("array", world.size());
    const auto view = array.update({0, array.shape()});
    for (long round = 1; round <= 20; ++round) {
      view((world.rank() + round) % world.size()) = round;
      world.barrier();
      for (std::size_t i = 0; i < array.shape(); ++i) EXPECT_EQ(view(i), round);
      world.barrier();
    }
  });
}

TEST(Views, TakePartInLocksWhileTheyAreOpen) {
  test::on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    const auto counts = world.array<long>("counts", 2);
    const Mutex mutex = world.mutex("mutex");
    {
      const auto lasting = counts.update({0, 1});
      for (int round = 0; round < 50; ++round) {
        std::unique_lock lock(mutex);
        const auto brief = counts.update({1, 2});
        ++lasting(0);
        ++brief(1);
        lock.unlock();
      }
    }
    world.barrier();
    EXPECT_THAT(all_of(counts), testing::Each(50 * world.size()));
  });
}

TEST(Reductions, LeastAndGreatestDoNotDependOnTheOrder) {
  test::on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    const auto array = world.array<double>("array", 1);
    for (int odd = 0; odd < world.size(); ++odd) {
      const double value = world.rank() == odd ? std::nan("") : 1.0, zero = world.rank() == odd ? -0.0 : 0.0;
      for (const Op op : {Op::min, Op::max}) {
        if (world.leads()) array.put(0, 2);
        EXPECT_TRUE(std::isnan(world.allreduce(value, op)));
        array.accumulate(0, value, op);
        EXPECT_EQ(std::signbit(world.allreduce(zero, op)), op == Op::min || world.size() == 1);
        EXPECT_TRUE(std::isnan(array.get(0)));
        world.barrier();
      }
    }
  });
}

}  // namespace
}  // namespace plenum
