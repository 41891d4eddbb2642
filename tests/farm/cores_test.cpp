#include "farm/run/cores.hpp"

#include <gtest/gtest.h>

namespace plenum::farm {
namespace {

using Shares = std::vector<Processors>;

/// Four cores of two threads, numbered as Linux does.
Shares shares(const Shares& bindings, std::size_t each) {
  return share_cores({{0, 4}, {1, 5}, {2, 6}, {3, 7}}, bindings, each);
}

TEST(Cores, UnboundWorkersGetWholeCoresUntilNoneAreLeft) {
  const Processors all{0, 1, 2, 3, 4, 5, 6, 7};
  EXPECT_EQ(shares({all, all, all}, 2), (Shares{{0, 1, 4, 5}, {2, 3, 6, 7}}));
  EXPECT_EQ(shares({all}, 5), Shares{});
}

TEST(Cores, WorkersStayWithinTheirBindingsIfAllCan) {
  EXPECT_EQ(shares({{2, 3, 6, 7}, {0, 1, 4, 5}}, 1), (Shares{{2, 6}, {0, 4}}));
}

TEST(Cores, WorkersThatHaveTooFewPoolTheirsAndTakeNoOthers) {
  EXPECT_EQ(shares({{1, 5}, {2, 6}, {3, 7}}, 2), (Shares{{1, 2, 5, 6}}));
}

}  // namespace
}  // namespace plenum::farm
