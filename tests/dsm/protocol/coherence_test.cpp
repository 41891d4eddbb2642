#include "dsm/protocol/random_program.hpp"
#include "dsm/simulation/cluster.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace plenum::test {
namespace {

constexpr std::uint64_t schedules_per_program = 20;

// RC_PARAMS="seed=S max_success=N" runs other programs, or more. A failure prints its seed and the shortest program.
TEST(Coherence, RaceFreeProgramsSeePlainMemory) {
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  if (std::getenv("RC_PARAMS") == nullptr) {
    parameters.seed = 1;
    parameters.maxSuccess = 250;
  }
  const auto seeds = rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
  const auto step_lists = rc::gen::resize(120, rc::gen::container<std::vector<std::uint64_t>>(seeds));
  Coverage coverage;
  std::uint64_t schedules = 0;
  const auto property = [&] {
    const RandomProgram program{*seeds, *step_lists};
    for (std::uint64_t i = 0; i < schedules_per_program; ++i, ++schedules) {
      const std::string failure = check_program(program, program.layout + i, coverage);
      if (!failure.empty()) RC_FAIL(fmt::format("schedule {}: {}", i, failure));
    }
  };
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  ASSERT_TRUE(result.is<rc::detail::SuccessResult>()) << "RC_PARAMS=seed=" << parameters.seed << "\n" << report.str();

  fmt::print("{} schedules, {} with threads; {} messages between domains; {} values checked, {} from another thread\n",
             schedules, coverage.threaded, coverage.messages, coverage.reads, coverage.foreign_reads);
  fmt::print("{} faces pushed; {} views refused\n", coverage.faces, coverage.refused_views);
  EXPECT_GT(coverage.faces, schedules / 10);
  EXPECT_GT(coverage.threaded, schedules / 4);
  EXPECT_GT(coverage.foreign_reads, 50 * schedules);
}

TEST(Coherence, AStoreSurvivesAnotherThreadsViewThatOpenedAtTheSameTime) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Cluster cluster({.domains = {0, 1}, .segment = 8192}, seed);
    const auto body = [](Rank& rank) {
      const auto array = rank.world().array<int, 2>("array", {2, 8}, {.home = Home::tiled});
      rank.in_threads(rank.number() == 0 ? 2 : 1, [&](int thread) {
        if (rank.number() != 0) return;
        if (thread == 0) array.read({{0, 2}, {0, 8}});  // the other waits for this one, and so misses the next
        const auto view = array.update({{0, 2}, {0, 8}});
        view(thread, 0) = 1;
        rank.pause();
        rank.acquire();
      });
      rank.world().barrier();
      if (array.get({0, 0}) + array.get({1, 0}) != 2) throw std::logic_error("a lost write");
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
  }
}

TEST(Coherence, ACopyIsNotEvictedWhileRefreshesSpareAViewOfIt) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Cluster cluster({.domains = {0, 1, 1}, .cache = 128, .page = 64, .segment = 8192}, seed);
    const auto body = [](Rank& rank) {
      const auto array = rank.world().array<int>("array", 128, {.block = {16}, .home = Home::first});  // a page each
      for (int round = 1; round <= 20; ++round) {
        if (rank.number() == 1) {
          const auto view = array.write({0, 1});
          view(0) = round;
        } else if (rank.number() == 2) {
          for (const std::size_t index : {16, 32, 48, 64, 1}) array.get(index);
        }
        rank.world().barrier();
        if (array.get(0) != round) throw std::logic_error("a lost write");
        rank.world().barrier();
      }
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
  }
}

TEST(Coherence, AHomesInvalidationWaitsForOneThatARelayBegan) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    ClusterSpec spec{.domains = {0, 1, 2, 3, 4}, .segment = 2048, .fan_out = 1};  // the chain is 0, 1, 4, 2, 3
    Cluster cluster(spec, seed);
    const auto body = [](Rank& rank) {
      const auto array = rank.world().array<int>("array", 2, {.home = Home::first});
      for (int round = 1; round <= 20; ++round) {
        array.get(1);
        rank.world().barrier();
        if (rank.number() == 1) array.put(0, round);
        if (rank.number() == 3 && (array.fetch_add(1, 1), array.get(1)) != round)
          throw std::logic_error("a stale read");
        rank.world().barrier();
      }
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
  }
}

TEST(Coherence, ALatePushLeavesANewerBorrowedCopyAlone) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Cluster cluster({.domains = {0, 1, 2}, .segment = 2048, .fan_out = 1}, seed);  // 2 borrows through 1
    const auto body = [](Rank& rank) {
      const auto array = rank.world().array<int>("array", 4, {.home = Home::first});
      const Group alone = rank.world().split(Locality::domain);
      for (int round = 1; round <= 40; ++round) {
        if (rank.number() == 2) {
          array.fetch_add(2, 1);
          array.put(2, 0);  // unacknowledged, so the fetch goes to the home
          array.get(2);
        }
        rank.world().barrier();
        for (int turn = 0; turn < 3; ++turn) {
          if (rank.number() == 0) {
            array.put(0, turn);
            alone.barrier();
          }
          for (int pauses = 0; pauses < 8; ++pauses) rank.pause();
          if (rank.number() == 1 && turn == 1) {
            array.put(1, round);
            rank.release();
          }
          if (rank.number() == 2) array.get(3);
        }
        rank.world().barrier();
        if (array.get(1) != round) throw std::logic_error("a stale read");
      }
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
  }
}

}  // namespace
}  // namespace plenum::test
