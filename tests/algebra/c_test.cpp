#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <plenum/algebra.h>

#include <array>

#include "support/ranks.hpp"

namespace plenum::test {
namespace {

using Pair = std::array<std::int64_t, 2>;

plenum_array matrix_in(plenum_group group, const char* name, Pair shape, plenum_type type = PLENUM_DOUBLE) {
  plenum_array array{};
  EXPECT_EQ(plenum_array_create(group, name, type, shape[1] == 0 ? 1 : 2, shape.data(), nullptr, &array), PLENUM_OK);
  return array;
}

plenum_patch box_in(plenum_array array, Pair begin, Pair end) {
  return plenum_patch_of(array, begin.data(), end.data());
}

double element_of(plenum_array array, Pair index) {
  double value = -1;
  EXPECT_EQ(plenum_get(array, index.data(), PLENUM_DOUBLE, &value), PLENUM_OK);
  return value;
}

void expect_usage_error(int status, const char* words) {
  EXPECT_EQ(status, PLENUM_ERROR_USAGE);
  EXPECT_THAT(plenum_last_error(), testing::HasSubstr(words));
}

TEST(AlgebraInC, HasEveryCallAndChecksWhatCppWouldAtCompileTime) {
  plenum_runtime runtime{};
  ASSERT_EQ(plenum_open(MPI_COMM_WORLD, layout_options().c_str(), &runtime), PLENUM_OK);
  const plenum_array a = matrix_in(runtime.world, "a", {3, 5}), b = matrix_in(runtime.world, "b", {5, 3}),
                     c = matrix_in(runtime.world, "c", {5, 5});
  const plenum_patch all_a = plenum_whole(a), all_b = plenum_whole(b), all_c = plenum_whole(c);
  const double zero = 0, one = 1, two = 2;
  double sum = 0;
  EXPECT_EQ(plenum_algebra_fill(all_a, PLENUM_DOUBLE, &one), PLENUM_OK);
  EXPECT_EQ(plenum_algebra_scale(box_in(a, {1, 3}, {2, 4}), PLENUM_DOUBLE, &two), PLENUM_OK);
  EXPECT_EQ(plenum_algebra_transpose(all_a, all_b), PLENUM_OK);
  EXPECT_EQ(element_of(b, {3, 1}), 2);
  EXPECT_EQ(plenum_algebra_multiply(PLENUM_DOUBLE, &two, all_a, all_a, &zero, all_c, PLENUM_TRANSPOSED, PLENUM_AS_IS),
            PLENUM_OK);
  EXPECT_EQ(element_of(c, {3, 3}), 12);
  EXPECT_EQ(plenum_algebra_copy(all_a, box_in(c, {0, 0}, {3, 5})), PLENUM_OK);
  EXPECT_EQ(plenum_algebra_symmetrize(all_c), PLENUM_OK);
  EXPECT_EQ(element_of(c, {3, 1}), 5);
  EXPECT_EQ(plenum_algebra_wrap(all_b, 1), PLENUM_OK);
  EXPECT_EQ(plenum_algebra_add(PLENUM_DOUBLE, &two, all_b, &one, all_b, all_b), PLENUM_OK);
  EXPECT_EQ(plenum_algebra_dot(all_b, all_b, PLENUM_DOUBLE, &sum), PLENUM_OK);
  EXPECT_EQ(sum, 9 * 9 + 6 * 36);

  const plenum_patch ints = plenum_whole(matrix_in(runtime.world, "ints", {3, 5}, PLENUM_INT64)),
                     flags = plenum_whole(matrix_in(runtime.world, "flags", {3, 5}, PLENUM_BOOL)),
                     vector = plenum_whole(matrix_in(runtime.world, "vector", {3, 0}));
  expect_usage_error(plenum_algebra_copy(ints, all_a), "array 'ints' holds int64, but array 'a' holds double");
  expect_usage_error(plenum_algebra_fill(all_a, PLENUM_FLOAT, &one), "is double, but the call gives float");
  expect_usage_error(plenum_algebra_scale(flags, PLENUM_BOOL, &zero), "needs numbers");
  expect_usage_error(plenum_algebra_multiply(PLENUM_INT64, &one, ints, ints, &one, ints, PLENUM_AS_IS, PLENUM_AS_IS),
                     "needs reals");
  expect_usage_error(plenum_algebra_multiply(PLENUM_DOUBLE, &one, all_b, all_a, &one, all_c, 0, 0), "PLENUM_AS_IS");
  expect_usage_error(plenum_algebra_copy(vector, box_in(a, {0, 0}, {3, 1})), "shape [3] does not fit");
  expect_usage_error(plenum_algebra_symmetrize(vector), "two dimensions");
  expect_usage_error(plenum_algebra_wrap(plenum_patch_of(a, nullptr, nullptr), 1), "is NULL");
  expect_usage_error(plenum_algebra_wrap(box_in({}, {0, 0}, {1, 1}), 1), "handle is null");
  expect_usage_error(plenum_algebra_dot(all_a, all_a, PLENUM_DOUBLE, nullptr), "result is NULL");
  EXPECT_EQ(plenum_close(&runtime), PLENUM_OK);
}

}  // namespace
}  // namespace plenum::test
