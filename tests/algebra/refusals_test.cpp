// Bad input is a UsageError on every member, which names both sides, and nothing is written.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <plenum/algebra.hpp>

#include "support/ranks.hpp"

namespace plenum::test {
namespace {

struct Matrices {
  explicit Matrices(const Group& group) : world(group) {
    for (const auto& array : {a, b, c}) fill(array, 1);
  }

  void expect_refused(const std::function<void()>& call, const char* first, const char* second) const {
    EXPECT_THAT(call, testing::ThrowsMessage<UsageError>(AllOf(testing::HasSubstr(first), testing::HasSubstr(second))));
    for (const auto& array : {a, b, c}) {
      std::vector<double> values(array.shape()[0] * array.shape()[1]);
      array.get(Patch(array).box(), values);
      EXPECT_THAT(values, testing::Each(1));
    }
    world.barrier();
  }

  Group world;
  Array<double, 2> a = world.array<double, 2>("a", {4, 6}), b = world.array<double, 2>("b", {6, 4}),
                   c = world.array<double, 2>("c", {6, 6});
};

TEST(AlgebraRefuses, ShapesThatDoNotFit) {
  on_compute_ranks([](Runtime& runtime) {
    const Matrices m(runtime.world());
    const char *a = "array 'a' of shape [4, 6]", *b = "array 'b' of shape [6, 4]", *c = "array 'c' of shape [6, 6]";
    m.expect_refused([&] { copy(m.a, m.b); }, a, b);
    m.expect_refused([&] { add(2, m.c, 2, m.b, m.c); }, b, c);
    m.expect_refused(
        [&] {
          dot(m.a, m.c.patch({{0, 4}, {1, 6}}));
        },
        a, "[0, 1] up to [4, 6] of array 'c' of shape [4, 5]");
    m.expect_refused([&] { transpose(m.a, m.c); }, a, c);
    m.expect_refused([&] { symmetrize(m.a); }, a, "not square");
    m.expect_refused([&] { multiply(2, m.a, m.a, 0, m.c); }, "[4, 6] has 6 columns", "[4, 6] has 4 rows");
    m.expect_refused([&] { multiply(2, m.a, m.b, 0, m.c); }, "has 4 rows and 4 columns", c);
    m.expect_refused([&] { multiply(2, m.b, m.a, 0, m.c, {.transpose_b = true}); }, b, "the transpose of array 'a'");
    m.expect_refused([&] { wrap(m.a, 2); }, a, "width 2");
    m.expect_refused([&] { wrap(m.a, -1); }, a, "width -1");
    m.expect_refused(
        [&] {
          fill(m.a.patch({{0, 5}, {0, 6}}), 2);
        },
        "up to [5, 6]", "out of bounds for its shape [4, 6]");
    m.expect_refused([&] { fill(m.a.patch({{-1, 2}, {0, 6}}), 2); }, "from [-1, 0]", "out of bounds");
    m.expect_refused([&] { scale(m.a.patch({{3, 1}, {0, 6}}), 2); }, "from [3, 0]", "ends before it begins");
  });
}

TEST(AlgebraRefuses, AnOutputThatOverlapsAnInput) {
  on_compute_ranks([](Runtime& runtime) {
    const Matrices m(runtime.world());
    const auto upper = m.c.patch({{0, 4}, {0, 6}}), lower = m.c.patch({{2, 6}, {0, 6}});
    const char *output = "the output, the patch from [2, 0]", *input = "overlaps an input, the patch from [0, 0]";
    m.expect_refused([&] { copy(upper, lower); }, output, input);
    m.expect_refused([&] { add(2, lower, 2, upper, lower); }, output, input);
    m.expect_refused([&] { multiply(2, m.b.patch({{0, 4}, {0, 4}}), upper, 0, lower); }, output, input);
    m.expect_refused([&] { multiply(2, m.a, m.c, 0, m.a); }, "the output, array 'a'", "an input, array 'a'");
    m.expect_refused([&] { transpose(m.c, m.c); }, "the output, array 'c'", "an input, array 'c'");
  });
}

TEST(AlgebraRefuses, MembersThatDisagree) {
  on_compute_ranks([](Runtime& runtime) {
    const Matrices m(runtime.world());
    const bool is_last = m.world.rank() == m.world.size() - 1;
    const auto namesake = m.world.array<double, 2>("a", {4, 6});
    m.expect_refused([&] { scale(m.a, is_last ? 2.5 : 2); }, "with 2,", "with 2.5;");
    m.expect_refused([&] { fill(is_last ? m.a : m.b, 2); }, "fill(array 'a'", "fill(array 'b'");
    m.expect_refused([&] { fill(is_last ? m.a : namesake, 2); }, "mismatched", "fill(array 'a' #");
    m.expect_refused([&] { fill(m.a.patch({{0, is_last ? 9 : 2}, {0, 6}}), 2); }, "up to [9, 6]", "up to [2, 6]");
    m.expect_refused([&] { is_last ? m.world.barrier() : scale(m.a, 2); }, "barrier()", "scale(array 'a'");
    m.expect_refused([&] { wrap(m.c, is_last ? 1 : 2); }, "width 1", "width 2");
    const auto square = m.b.patch({{0, 4}, {0, 4}});
    m.expect_refused(
        [&] {
          multiply(2, square, m.a, 0, m.c.patch({{0, 4}, {0, 6}}), {.transpose_a = is_last});
        },
        "with 2 and 0,", "with 2 and 0 and a transposed");
  });
}

}  // namespace
}  // namespace plenum::test
