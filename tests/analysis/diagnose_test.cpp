#include "trace/diagnose/diagnose.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "support/scratch.hpp"
#include "synthetic.hpp"
#include "trace/diagnose/geometry.hpp"

namespace plenum::trace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::int64_t millisecond = 1'000'000;

// A made-up job of four ranks, in as many domains as the parameter says.
class Diagnose : public testing::TestWithParam<int> {
 protected:
  std::vector<Finding> findings(std::size_t room = Excerpts::default_room) {
    if (!std::exchange(finished_, true)) job.finish();
    Trace trace = Trace::open({scratch_.path()});
    Diagnoser diagnoser(trace.summary(), {}, room);
    collect(trace, {.columns = diagnoser.columns()}, diagnoser);
    return diagnoser.finish().findings;
  }

  std::vector<std::string_view> kinds() {
    std::vector<std::string_view> names;
    for (const Finding& finding : findings()) names.push_back(name_of(finding.fault));
    return names;
  }

  template <class Step>
  void steps(int count, const Step& step) {
    for (int number = 0; number < count; ++number) {
      for (int rank = 0; rank < 4; ++rank) step(rank, number);
      job.barrier(GetParam() > 1 ? 60'000 : 100);
    }
  }

  void chunk(int rank, std::uint32_t pool, std::uint64_t first, std::uint64_t tasks, std::int64_t duration_ns) {
    job.add({.duration_ns = duration_ns,
             .rank = rank,
             .kind = Kind::chunk,
             .object = pool,
             .offset = first,
             .span = tasks});
  }

 private:
  test::Scratch scratch_;
  bool finished_ = false;

 protected:
  Synthetic job{scratch_.path(), 4, GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Domains, Diagnose, testing::Values(1, 4));

TEST_P(Diagnose, FalseSharingShowsThroughSetUpAndAFinalCheck) {
  const auto grid = job.array("grid", {64, 8}, {32, 8});
  job.access(0, Kind::fill, grid, 0, 512);
  job.barrier();
  steps(200, [&](int rank, int) { job.access(rank, Kind::update, grid, 128 * rank, 128 * (rank + 1)); });
  job.access(0, Kind::get, grid, 0, 512);
  const std::vector<Finding> found = findings();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].fault, Fault::false_sharing);
  EXPECT_THAT(found[0].ranks, ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(found[0].block, ElementsAre(16, 8));
  EXPECT_THAT(found[0].advice, HasSubstr("a block of 16 rows"));
  EXPECT_TRUE(found[0].estimated);
  // Each step a rank away from the home fetches the block and sends its half.
  EXPECT_NEAR(found[0].cost_seconds, 199 * (2 * 25e-6 + 3072e-9), 1e-4);
}

TEST_P(Diagnose, ExcerptsGiveNearlyTheCostOfTheWhole) {
  const auto counts = job.array("counts", {4}, {4});
  steps(2000, [&](int rank, int) { job.access(rank, Kind::put, counts, rank, rank + 1); });
  const std::vector<Finding> whole = findings();
  const std::vector<Finding> sampled = findings(2000);
  ASSERT_EQ(whole.size(), 1);
  ASSERT_EQ(sampled.size(), 1);
  EXPECT_THAT(sampled[0].block, ElementsAre(1));
  EXPECT_NEAR(sampled[0].cost_seconds / whole[0].cost_seconds, 1, 0.06);
}

TEST_P(Diagnose, ManyLightObjectsDoNotCrowdOutAHeavyOne) {
  const auto grid = job.array("grid", {4096}, {4096});
  std::vector<std::uint32_t> light(100);
  for (std::size_t i = 0; i < light.size(); ++i) light[i] = job.array("light" + std::to_string(i), {4}, {1});
  steps(100, [&](int rank, int) {
    job.access(rank, Kind::update, grid, 1024 * rank, 1024 * (rank + 1));
    for (const std::uint32_t object : light) job.access(rank, Kind::put, object, rank, rank + 1);
  });
  ASSERT_EQ(findings(2000).size(), 1);
  EXPECT_THAT(findings(2000)[0].block, ElementsAre(1024));
}

TEST_P(Diagnose, UnevenSharesGetTheDefaultLayout) {
  const std::array grids{job.array("fixed", {101, 8}, {101, 8}),
                         job.array("default", {101, 8}, {64, 8}, HomePolicy::shares)};
  const EvenSplit shares(101, 4);
  steps(100, [&](int rank, int) {
    for (const auto grid : grids)
      job.access(rank, Kind::fill, grid, 8 * shares.begin(rank), 8 * shares.begin(rank + 1));
  });
  ASSERT_THAT(kinds(), ElementsAre("false_sharing"));
  EXPECT_THAT(findings()[0].advice, HasSubstr("`fixed` without a `Layout`"));
}

TEST_P(Diagnose, ColumnsGetBlocksOfColumns) {
  const auto grid = job.array("grid", {8, 64}, {8, 64});
  steps(100, [&](int rank, int) { job.access(rank, Kind::write, grid, 16 * rank, 7 * 64 + 16 * (rank + 1)); });
  ASSERT_THAT(kinds(), ElementsAre("false_sharing"));
  EXPECT_THAT(findings()[0].block, ElementsAre(8, 16));
}

TEST_P(Diagnose, InterleavedElementsNeedAnotherPartition) {
  const auto cells = job.array("cells", {1024}, {256});
  steps(100, [&](int rank, int) {
    job.add({.rank = rank,
             .kind = Kind::put,
             .object = cells,
             .offset = 8U * rank,
             .bytes = 8,
             .span = 8,
             .count = 256,
             .stride = 32});
  });
  ASSERT_THAT(kinds(), ElementsAre("false_sharing"));
  EXPECT_THAT(findings()[0].block, IsEmpty());
  EXPECT_THAT(findings()[0].advice, HasSubstr("local_range()"));
}

TEST_P(Diagnose, HalosAreNoFaultWhereverTheBlocksEnd) {
  std::vector<std::array<std::uint32_t, 2>> grids;
  for (const std::uint64_t rows : {1, 3, 7, 10, 16, 40}) {
    grids.push_back({job.array("a" + std::to_string(rows), {40, 8}, {rows, 8}),
                     job.array("b" + std::to_string(rows), {40, 8}, {rows, 8})});
  }
  steps(300, [&](int rank, int step) {
    for (const auto& pair : grids) {
      job.access(rank, Kind::read, pair[step % 2], 8 * std::max(10 * rank - 1, 0), 8 * std::min(10 * rank + 11, 40));
      job.access(rank, Kind::write, pair[1 - step % 2], 80 * rank, 80 * (rank + 1));
    }
  });
  EXPECT_THAT(kinds(), IsEmpty());
}

TEST_P(Diagnose, AHaloDoesNotExcuseOneHugeBlock) {
  const std::array pair{job.array("a", {1024, 1024}, {1024, 1024}), job.array("b", {1024, 1024}, {1024, 1024})};
  steps(40, [&](int rank, int step) {
    job.access(rank, Kind::read, pair[step % 2], 1024 * std::max(256 * rank - 1, 0),
               1024 * std::min(256 * rank + 257, 1024));
    job.access(rank, Kind::write, pair[1 - step % 2], 1024 * 256 * rank, 1024 * 256 * (rank + 1));
  });
  ASSERT_THAT(kinds(), ElementsAre("false_sharing", "false_sharing"));
  EXPECT_THAT(findings()[0].block, ElementsAre(256, 1024));
}

TEST_P(Diagnose, TurnsOnTheSameElementsArePingPong) {
  const auto sums = job.array("sums", {100'000}, {100});
  steps(200, [&](int rank, int step) {
    if (rank == 1 + step % 2) job.access(rank, Kind::update, sums, 0, 100'000);
  });
  ASSERT_THAT(kinds(), ElementsAre("ping_pong"));
  EXPECT_THAT(findings()[0].ranks, ElementsAre(1, 2));
}

TEST_P(Diagnose, RandomAccumulatesAndSharedReadsAreHealthy) {
  const auto table = job.array("table", {1 << 16}, {1 << 12});
  const auto constants = job.array("constants", {64}, {64}, HomePolicy::first);
  std::mt19937 random(1);
  steps(100, [&](int rank, int) {
    job.access(rank, Kind::get, constants, 0, 64);
    for (int i = 0; i < 50; ++i) {
      const std::uint64_t element = random() % (1 << 16);
      job.access(rank, Kind::atomic, table, element, element + 1);
    }
  });
  EXPECT_THAT(kinds(), IsEmpty());
}

TEST_P(Diagnose, AtomicsOnOneElementAreAHotSpotAndOnNeighboursFalseSharing) {
  const auto hot = job.array("hot", {1024}, {256});
  const auto own = job.array("own", {4}, {4});
  steps(100, [&](int rank, int) {
    const std::int64_t wait = GetParam() > 1 && rank > 0 ? 25'000 : 0;
    for (int i = 0; i < 2; ++i) job.access(rank, Kind::atomic, hot, 5, 6, Reach::local, wait);
    job.access(rank, Kind::atomic, own, rank, rank + 1, Reach::local, wait);
  });
  ASSERT_THAT(kinds(), ElementsAre("hot_spot", "false_sharing"));
  EXPECT_NEAR(findings()[0].cost_seconds, 200 * 25e-6, 1e-9);
  EXPECT_EQ(findings()[0].estimated, GetParam() == 1);
}

TEST_P(Diagnose, SuggestsTheGroupsThatTheAccessesForm) {
  job.group("even", {0, 2});
  job.group("odd", {1, 3});
  const std::array tables{job.array("even/t", {64}, {64}, HomePolicy::blocked, "even"),
                          job.array("odd/t", {64}, {64}, HomePolicy::blocked, "odd")};
  for (int rank = 0; rank < 4; ++rank) {
    const bool outsider = rank == 1 || rank == 2;
    for (int i = 0; i < (rank < 2 ? 500 : 400); ++i) {
      job.access(rank, Kind::get, tables[rank / 2], 0, 1, outsider ? Reach::inter_group : Reach::local,
                 outsider && GetParam() > 1 ? 30'000 : 0);
    }
  }
  ASSERT_THAT(kinds(), ElementsAre("bad_grouping", "bad_grouping"));
  EXPECT_THAT(findings()[0].ranks, ElementsAre(1));
  EXPECT_THAT(findings()[0].groups, ElementsAre(ElementsAre(0, 1), ElementsAre(2, 3)));
}

TEST_P(Diagnose, ASlowLockIsNotAContendedOne) {
  const auto slow = job.define({.type = ObjectType::mutex, .path = "slow"});
  const auto contended = job.define({.type = ObjectType::mutex, .path = "contended"});
  steps(10, [&](int rank, int) {
    job.add({.duration_ns = rank * millisecond + 1, .rank = rank, .kind = Kind::lock_wait, .object = contended});
    job.add({.duration_ns = millisecond - 1, .rank = rank, .kind = Kind::lock_hold, .object = contended});
    job.add({.duration_ns = millisecond - 10, .rank = rank, .kind = Kind::lock_wait, .object = slow});
    job.add({.duration_ns = 5, .rank = rank, .kind = Kind::lock_hold, .object = slow});
  });
  ASSERT_THAT(kinds(), ElementsAre("lock_contention"));
  EXPECT_THAT(findings()[0].summary, HasSubstr("`contended`"));
  EXPECT_NEAR(findings()[0].cost_seconds, 0.030, 1e-6);
}

TEST_P(Diagnose, ImbalanceCostsTheExcessOverTheMean) {
  steps(50, [&](int rank, int) { job.now(rank) += (rank == 2 ? 5 : 1) * millisecond; });
  ASSERT_THAT(kinds(), ElementsAre("imbalance"));
  EXPECT_THAT(findings()[0].ranks, ElementsAre(2));
  EXPECT_NEAR(findings()[0].cost_seconds, 50 * 0.003, 1e-6);
}

TEST_P(Diagnose, LongDelaysCountWhoeverCausesThem) {
  steps(8, [&](int rank, int step) { job.now(rank) += (rank == step % 4 ? 500 : 100) * millisecond; });
  ASSERT_THAT(kinds(), ElementsAre("imbalance"));
  EXPECT_NEAR(findings()[0].cost_seconds, 8 * 0.3, 1e-6);
}

TEST_P(Diagnose, RareHiccupsAndAShortageOfCoresAreNoImbalance) {
  steps(200, [&](int rank, int step) {
    job.now(rank) += rank == 1 && step % 20 == 0 ? 20 * millisecond : rank == 3 ? millisecond : 10'000;
  });
  job.span({.duration_ns = 200 * millisecond, .rank = 3, .kind = Kind::rank_end});
  EXPECT_THAT(kinds(), IsEmpty());
}

TEST_P(Diagnose, TwoStallsOfTheMachineInAShortRunAreNoFault) {
  const auto log = job.define({.type = ObjectType::mutex, .path = "log"});
  steps(10, [&](int rank, int step) {
    job.now(rank) += (rank == 1 && step < 2 ? 120 : 10) * millisecond;
    const std::int64_t hand_over = step > 7 ? 40 * millisecond : 50'000;
    job.add({.duration_ns = rank * hand_over + 1, .rank = rank, .kind = Kind::lock_wait, .object = log});
    job.add({.duration_ns = 1000, .rank = rank, .kind = Kind::lock_hold, .object = log});
  });
  EXPECT_THAT(kinds(), IsEmpty());
}

TEST_P(Diagnose, AStalledChunkIsNoFault) {
  const auto pool = job.define({.type = ObjectType::pool, .path = "pool"});
  for (int rank = 0; rank < 4; ++rank) chunk(rank, pool, 10 * rank, 10, (rank == 2 ? 150 : 40) * millisecond);
  EXPECT_THAT(kinds(), IsEmpty());
}

TEST_P(Diagnose, AWorkerThatIsAlwaysSlowIsAStraggler) {
  const auto pool = job.define({.type = ObjectType::pool, .path = "pool"});
  for (int rank = 0; rank < 4; ++rank) {
    for (std::uint64_t i = 0; i < 5; ++i) chunk(rank, pool, 100 * rank + 10 * i, rank == 3 ? 1 : 10, 100 * millisecond);
  }
  ASSERT_THAT(kinds(), ElementsAre("straggler"));
  EXPECT_THAT(findings()[0].ranks, ElementsAre(3));
  EXPECT_NEAR(findings()[0].cost_seconds, 0.5 * 0.9 / 4, 1e-6);
}

TEST_P(Diagnose, AStragglerIsExcusedOnlyForItsTimeWithoutACore) {
  const auto pool = job.define({.type = ObjectType::pool, .path = "pool"});
  for (int rank = 0; rank < 4; ++rank) {
    job.now(rank) = 2000 * millisecond;
    job.add({.rank = rank, .kind = Kind::rank_begin});
    for (std::uint64_t i = 0; i < 5; ++i) chunk(rank, pool, 100 * rank + 10 * i, rank == 3 ? 1 : 10, 100 * millisecond);
  }
  job.span({.duration_ns = 90 * millisecond, .rank = 3, .kind = Kind::rank_end});
  ASSERT_THAT(kinds(), ElementsAre("straggler"));
  EXPECT_NEAR(findings()[0].cost_seconds, (0.45 - 0.09) / 4, 1e-6);
}

TEST_P(Diagnose, OneLongTaskIsNotItsWorkersFault) {
  const auto pool = job.define({.type = ObjectType::pool, .path = "pool"});
  for (int rank = 0; rank < 4; ++rank) chunk(rank, pool, 10 * rank, 10, 10 * millisecond);
  chunk(0, pool, 40, 1, 400 * millisecond);
  ASSERT_THAT(kinds(), ElementsAre("imbalance"));
  EXPECT_THAT(findings()[0].evidence[0], HasSubstr("task 40"));
  EXPECT_NEAR(findings()[0].cost_seconds, 0.3, 1e-6);
}

TEST(Geometry, FootprintsHoldEveryElementOfAFoldedRow) {
  Summary summary;
  summary.ranks = {{.rank = 0}, {.rank = 1}, {.rank = 2}};
  const RunFacts facts(summary, {});
  std::mt19937 random(2);
  for (int round = 0; round < 20'000; ++round) {
    const ObjectInfo array{.type = ObjectType::array,
                           .element_bytes = 8,
                           .shape = {1 + random() % 5, 1 + random() % 5, 1 + random() % 5},
                           .block = {2, 2, 2}};
    const auto length = static_cast<std::int64_t>(array.shape[0] * array.shape[1] * array.shape[2]);
    const auto first = static_cast<std::int64_t>(random() % length);
    const std::int32_t step = static_cast<std::int32_t>(random() % 41) - 20;
    std::uint32_t count = 1;
    while (count < 70 && first + count * std::int64_t{step} >= 0 && first + count * std::int64_t{step} < length &&
           random() % 9 != 0)
      ++count;
    const Geometry geometry(facts, array);
    const auto print_of = [&](std::int64_t element, std::uint32_t times) {
      return geometry.footprint(
          {0, 0, 8 * static_cast<std::uint64_t>(element), 8, times, 8 * step, 0, 0, Kind::put, Reach::local});
    };
    const Footprint whole = print_of(first, count);
    for (std::int64_t i = 0; i < count; ++i)
      ASSERT_TRUE(whole.overlaps(print_of(first + i * step, 1))) << "round " << round;
  }
}

}  // namespace
}  // namespace plenum::trace
