// The bits of a dot product.

#include <gtest/gtest.h>

#include <plenum/algebra.hpp>
#include <random>

#include "support/ranks.hpp"

namespace plenum::test {
namespace {

Array<double> vector_of(const Group& group, const std::vector<double>& values, const Layout<1>& layout = {}) {
  auto array = group.array<double>("values", values.size(), layout);
  if (group.leads()) array.put({0, values.size()}, values);
  return array;
}

double sum_of(const Group& group, const std::vector<double>& values, const Layout<1>& layout = {}) {
  const Array<double> ones = group.array<double>("ones", values.size());
  fill(ones, 1);
  return dot(vector_of(group, values, layout), ones);
}

TEST(Dot, HasTheSameBitsInAnyOrderLayoutAndGroup) {
  on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world(), alone = world.split(std::to_string(world.rank()));
    std::mt19937_64 random(1);
    for (const int least : {-1074, -300, -60, 0, 820}) {
      // Large terms cancel, so the result lies in the last bits that are kept.
      std::vector<double> values;
      for (int i = 0; i < 3000; ++i) {
        const int exponent = least + static_cast<int>(random() % 150);
        values.push_back(std::ldexp(static_cast<double>(random() >> 11), exponent));
        if (exponent > least + 70) values.push_back(-values.back());
      }
      const double expected = sum_of(alone, values);
      EXPECT_EQ(world.broadcast(expected), expected);
      for (const Layout<1>& layout : {Layout<1>{}, {.block = 37, .home = Home::cyclic}, {.home = Home::first}}) {
        std::shuffle(values.begin(), values.end(), random);
        EXPECT_EQ(sum_of(world, values, layout), expected) << least;
      }
      std::ranges::sort(values, {}, [](double value) { return std::abs(value); });
      EXPECT_EQ(sum_of(world, values), expected) << least;
    }
  });
}

TEST(Dot, IsTheExactSumRoundedOnceIfTheTermsAreWithin80Bits) {
  on_compute_ranks([](Runtime& runtime) {
    std::mt19937_64 random(2);
    for (int least = -1074; least < 900; least += 47) {
      std::vector<double> values;
      __int128_t exact = 0;
      for (int i = 0; i < 500; ++i) {
        const __int128_t term = (static_cast<std::int64_t>(random()) >> 11) * (__int128_t{1} << random() % 27);
        values.push_back(std::ldexp(static_cast<double>(term), least));
        exact += term;
      }
      EXPECT_EQ(sum_of(runtime.world(), values),
                static_cast<double>(std::ldexp(static_cast<long double>(exact), least)));
    }
  });
}

TEST(Dot, KeepsInfinitiesAndTheEndsOfTheRange) {
  using Limits = std::numeric_limits<double>;
  on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    const double infinity = Limits::infinity(), most = Limits::max(), least = Limits::denorm_min();
    EXPECT_EQ(sum_of(world, {most, most, -most, 1}), most);
    EXPECT_EQ(sum_of(world, {most, most}), infinity);
    EXPECT_EQ(sum_of(world, {least, 0, least}), 2 * least);
    EXPECT_EQ(sum_of(world, {1e20, 1, -1e20}), 1);
    EXPECT_EQ(sum_of(world, {1, most, -infinity}), -infinity);
    EXPECT_TRUE(std::isnan(sum_of(world, {infinity, 0, 0, -infinity})));
    EXPECT_TRUE(std::isnan(sum_of(world, {1, 2, Limits::quiet_NaN()})));
    EXPECT_EQ(sum_of(world, {}), 0);
  });
}

}  // namespace
}  // namespace plenum::test
