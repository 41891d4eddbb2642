#include <gmock/gmock.h>

#include "plenum/error.hpp"
#include "samples.hpp"

namespace plenum::trace::test {
namespace {

TEST(Settings, ReadsRanksAsPeopleTypeThem) {
  const RankSet set = parse_ranks(" 0-2, 7;S1+9\r\n");
  for (int rank = -4; rank < 12; ++rank) {
    EXPECT_EQ(set.contains(rank), (rank >= 0 && rank <= 2) || rank == 7 || rank == 9 || rank == server_rank(1)) << rank;
  }
  EXPECT_TRUE(parse_ranks("servers").contains(server_rank(500)));
  EXPECT_FALSE(parse_ranks("servers").contains(0));
  for (const char* bad : {"x", "3-1", "1-", "-1", "s", "1.5", "99999999999"})
    EXPECT_THROW(parse_ranks(bad), UsageError) << bad;
}

TEST(Settings, ReadsKindsAndSuggestsTheNearest) {
  EXPECT_EQ(parse_kinds("Reads + LOCK-WAIT"), read_kinds | kinds_of(Kind::lock_wait));
  EXPECT_THAT([] { parse_kinds("barier"); }, testing::ThrowsMessage<UsageError>(testing::HasSubstr("'barrier'")));
  EXPECT_THAT([] { parse_kinds("synchronisation"); }, testing::ThrowsMessage<UsageError>(testing::HasSubstr("one of")));
}

TEST(Settings, MatchesPathsGroupsAndPatterns) {
  const auto patterns = parse_patterns("ocean/, tmp* ;my grid+a[0]");
  for (const char* path : {"ocean/north/grid", "tmp1", "my grid", "a[0]"})
    EXPECT_TRUE(path_matches(patterns, path)) << path;
  for (const char* path : {"oceanic", "grid", "my"}) EXPECT_FALSE(path_matches(patterns, path)) << path;
}

TEST(Catalog, RecoversEveryBoxFromItsOffsetAndSpan) {
  const ObjectInfo array{.type = ObjectType::array, .element_bytes = 12, .shape = {5, 1, 7, 3}};
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    IndexBox box;
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    for (std::size_t d = 0; d < 4; ++d) {
      box.begin[d] = random() % array.shape[d];
      box.end[d] = box.begin[d] + 1 + random() % (array.shape[d] - box.begin[d]);
      first = first * array.shape[d] + box.begin[d];
      last = last * array.shape[d] + box.end[d] - 1;
    }
    const IndexBox found = box_of(array, first * 12, (last + 1 - first) * 12);
    EXPECT_EQ(found.begin, box.begin);
    EXPECT_EQ(found.end, box.end);
  }
}

}  // namespace
}  // namespace plenum::trace::test
