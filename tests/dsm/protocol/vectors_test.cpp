// allreduce and broadcast of spans.

#include "dsm/simulation/cluster.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace plenum::test {
namespace {

ClusterSpec spread_over(int ranks, int domains) {
  ClusterSpec spec{.domains = {}, .memory = 256 << 20, .segment = (std::size_t{1040} << 10) * (ranks + 1)};
  for (int rank = 0; rank < ranks; ++rank) spec.domains.push_back(rank % domains);
  return spec;
}

std::vector<double> values_of(int rank, std::size_t count) {
  Random random(rank);
  std::vector<double> values(count);
  for (double& value : values) value = std::ldexp(random.below(1 << 30), -random.below(40));
  return values;
}

TEST(Vectors, AreCombinedToTheSameBitsOnEveryMemberAndInEveryLayout) {
  for (const int ranks : {1, 2, 3, 8, 9, 15, 17}) {
    std::map<std::size_t, std::vector<double>> first;
    for (const int domains : {1, std::min(ranks, 3)}) {
      Cluster cluster(spread_over(ranks, domains), ranks);
      const auto body = [&](Rank& rank) {
        for (const std::size_t count : {0, 1, 5, 60, 999, ranks <= 3 ? 70'001 : 1000}) {
          std::vector<double> sums = values_of(rank.number(), count);
          std::vector<std::int32_t> counts(count, rank.number() + 1);
          rank.world().allreduce(std::span(sums));
          rank.world().allreduce(std::span(counts));
          EXPECT_TRUE(sums == first.try_emplace(count, sums).first->second) << ranks << " ranks, " << count;
          EXPECT_EQ(std::ranges::count(counts, ranks * (ranks + 1) / 2), count) << ranks << " ranks";

          std::vector<double> greatest = values_of(rank.number(), count), expected(count);
          rank.world().allreduce(std::span(greatest), Op::max);
          for (int other = 0; other < ranks; ++other)
            std::ranges::transform(expected, values_of(other, count), expected.begin(), std::ranges::max);
          EXPECT_TRUE(greatest == expected) << ranks << " ranks, " << count;
        }
      };
      ASSERT_EQ(cluster.run(body), "");
    }
  }
}

TEST(Vectors, AreBroadcastFromAnyRoot) {
  for (const int ranks : {1, 2, 7, 11, 18}) {
    Cluster cluster(spread_over(ranks, std::min(ranks, 4)), ranks);
    const auto body = [&](Rank& rank) {
      for (int root = 0; root < ranks; ++root) {
        for (const std::size_t count : {0, 3, 600, ranks == 2 ? 70'001 : 777}) {
          std::vector<double> values = values_of(rank.number(), count);
          rank.world().broadcast(std::span(values), root);
          EXPECT_TRUE(values == values_of(root, count)) << ranks << " ranks, root " << root << ", " << count;
        }
      }
    };
    ASSERT_EQ(cluster.run(body), "");
  }
}

TEST(Vectors, BringADomainAFewTimesTheirSizeHoweverManyTheMembers) {
  constexpr int ranks = 20;
  Cluster cluster(spread_over(ranks, ranks), 1);
  constexpr std::size_t count = 20'000;
  const auto body = [&](Rank& rank) {
    std::vector<double> values(count, 1);
    rank.world().allreduce(std::span(values));
    EXPECT_EQ(values.back(), ranks);
  };
  ASSERT_EQ(cluster.run(body), "");
  for (const auto& [domain, bytes] : cluster.bytes_received()) EXPECT_LT(bytes, 3.2 * count * sizeof(double)) << domain;
}

TEST(Vectors, OfDifferentSizesAreRefusedOnAllAndSpoilNothing) {
  Cluster cluster(spread_over(3, 2), 1);
  const auto body = [&](Rank& rank) {
    for (const std::size_t odd_one : {2, 5001, 2, 5001}) {
      std::vector<int> values(rank.number() == 1 ? odd_one : 5000, 1);
      const auto names_both = testing::AllOf(testing::HasSubstr("5000 elements"),
                                             testing::HasSubstr(std::to_string(odd_one) + " elements"));
      EXPECT_THAT([&] { rank.world().allreduce(std::span(values)); }, testing::ThrowsMessage<UsageError>(names_both));
      EXPECT_THAT([&] { rank.world().broadcast(std::span(values)); }, testing::ThrowsMessage<UsageError>(names_both));
      values.assign(5000, 1);
      rank.world().allreduce(std::span(values));
      EXPECT_EQ(std::ranges::count(values, 3), 5000);
    }
  };
  ASSERT_EQ(cluster.run(body), "");
}

}  // namespace
}  // namespace plenum::test
