// What is restored, and what is refused, on the simulated cluster.

#include "resume/launch.hpp"

#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace plenum::test {
namespace {

using dsm::store::FileName;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Body = std::function<void(Rank&)>;

constexpr const char* resumable = "resumable=true policy=self";

class State : public testing::Test {
 protected:
  /// Runs the body, lets all of it be saved, and stops the job.
  void leave_state(const Body& body, const ClusterSpec& spec = one_rank_each(3)) {
    Launch launch(spec, disks, ++seed);
    ASSERT_EQ(launch.run([&](Rank& rank) {
      body(rank);
      if (rank.world().survivors().leads()) launch.save_and_stop(rank);
      rank.sleep(std::chrono::seconds(1));
    }),
              "");
    ASSERT_TRUE(launch.was_stopped);
    warnings = launch.warnings;
  }

  /// Returns the job's failure.
  std::string resume(const Body& body, int domains = 3) {
    executions = 0;
    try {
      Launch launch(one_rank_each(domains), disks, ++seed);
      std::string failure = launch.run(body);
      warnings = launch.warnings;
      return failure;
    } catch (const Error& error) {
      return error.what();
    }
  }

  /// Of every copy.
  void for_each_file(FileName::Kind kind, const std::function<void(const FileName&, std::vector<std::byte>&)>& change) {
    for (const auto& disk : disks) {
      for (const FileName& name : dsm::store::own_files(*disk)) {
        if (name.kind == kind) change(name, disk->files.at(name.text())->bytes);
      }
    }
  }

  /// Each of its tasks adds to one element.
  Body counting(std::size_t n) {
    return [this, n](Rank& rank) {
      const auto sums = rank.world().array<int>("sums", 9);
      Pool(rank.world(), resumable).for_each(n, [&](std::size_t i) { ++executions, sums.accumulate(i % 9, 1); });
      EXPECT_EQ(sums.get(8), n / 9);
    };
  }

  /// Five steps, each of which is kept.
  Body stepping(int& first) {
    return [&first](Rank& rank) {
      const Group world = rank.world();
      const auto cells = world.array<int>("cells", 9);
      const auto step = world.variable<int>("step");
      Checkpoint checkpoint(world, {{"cells", cells}, {"step", step}});
      first = step.load();
      for (int done = first; done < 5; ++done) {
        world.barrier();
        if (world.leads()) cells.accumulate(8, step.fetch_add(1));
        checkpoint.offer();
        rank.sleep(std::chrono::milliseconds(5));
      }
      EXPECT_EQ(cells.get(8), 10);
    };
  }

  Disks disks = fresh_disks(3);
  std::uint64_t seed = 0;
  int executions = 0;
  std::vector<std::string> warnings;
};

TEST_F(State, RunsNoCommittedTaskAgain) {
  leave_state(counting(90));
  disks.pop_back();
  disks[0]->create("plenum-notes.journal");
  EXPECT_EQ(resume(counting(90), 2), "");
  EXPECT_EQ(executions, 0);
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_THAT(disks[0]->list(), ElementsAre("plenum-notes.journal"));
}

TEST_F(State, RefusesARunThatDiffers) {
  const auto differing = [&](std::size_t n, std::size_t length, const char* name) {
    return [=](Rank& rank) {
      const auto cells = rank.world().array<int>(name, length);
      Pool(rank.world(), resumable).for_each(n, [&](std::size_t i) { cells.put(i, 1); });
    };
  };
  leave_state(differing(4, 9, "cells"));
  EXPECT_THAT(resume(differing(5, 9, "cells")), HasSubstr("it was for_each with 4 tasks, and is now for_each with 5"));
  EXPECT_THAT(resume(differing(4, 8, "cells")), HasSubstr("with shape [9], which is now an array of"));
  EXPECT_THAT(resume(differing(4, 9, "other")), HasSubstr("wrote to 'cells'"));
  EXPECT_THAT(resume(counting(4)), HasSubstr("it had another task"));
  EXPECT_EQ(resume(differing(4, 9, "cells")), "");
}

TEST_F(State, TellsArraysOfOneNameApart) {
  const Body body = [&](Rank& rank) {
    const auto older = rank.world().array<int>("cells", 4), newer = rank.world().array<int>("cells", 4);
    Pool(rank.world(), resumable).for_each(4, [&](std::size_t i) { ++executions, older.put(i, 1), newer.put(i, 2); });
    EXPECT_EQ(older.get(3) * 10 + newer.get(3), 12);
  };
  leave_state(body);
  EXPECT_EQ(resume(body), "");
  EXPECT_EQ(executions, 0);
}

TEST_F(State, TriesFailedTasksAgainUnlessTheJobHadGoneOn) {
  for (const bool goes_on : {false, true}) {
    bool is_mended = false;
    std::size_t failures = 0;
    const Body body = [&](Rank& rank) {
      Pool(rank.world().split(Locality::domain), resumable).for_each(1, [](std::size_t) {});
      Pool pool(rank.world(), resumable);
      failures =
          pool.try_map(9, [&](std::size_t i) { return ++executions, i < 2 && !is_mended ? throw Error("no") : i; })
              .failures.size();
      if (goes_on) pool.for_each(failures, [](std::size_t) {});
    };
    leave_state(body);
    is_mended = true;
    EXPECT_EQ(resume(body), "");
    EXPECT_EQ(executions, goes_on ? 0 : 2);
    EXPECT_EQ(failures, goes_on ? 2U : 0U);
  }
}

TEST_F(State, KeepsWhatALostTaskStoredForThoseThatSawIt) {
  Launch launch({.domains = {0, 1, 2}, .survive = true}, disks, 1);
  const Body body = [&](Rank& rank) {
    const auto best = rank.world().variable<int>("best", 9);
    Pool(rank.world(), resumable).for_each(1, [&](std::size_t) {
      if (++executions, best.load() == 1) return;
      best.store(1);
      launch.cluster.kill_now(rank);
    });
    EXPECT_EQ(best.load(), 1);
  };
  ASSERT_EQ(launch.run([&](Rank& rank) {
    body(rank);
    launch.save_and_stop(rank);
  }),
            "");
  EXPECT_EQ(resume(body), "");
  EXPECT_EQ(executions, 0);
}

TEST_F(State, RunsAgainWhatWroteAtOnceToALargerGroupsVariable) {
  const Body body = [&](Rank& rank) {
    const auto count = rank.world().variable<int>("count");
    Pool(rank.world().split(Locality::domain), resumable).for_each(4, [&](std::size_t) { count.fetch_add(1); });
    rank.world().barrier();
    EXPECT_EQ(count.load(), 12);
  };
  leave_state(body);
  EXPECT_EQ(resume(body), "");
}

TEST_F(State, UsesWhatIsIntactOfAJournalThatIsDamagedAnywhere) {
  leave_state(counting(18));
  const Disks whole = disks;
  Random random(1);
  int warned = 0;
  for (int round = 0; round < 300; ++round) {
    for (std::size_t i = 0; i < disks.size(); ++i) disks[i] = whole[i]->remains(random, false);
    const int part = random.below(3), place = random.below(100'000);
    for_each_file(random.one_in(2) ? FileName::base : FileName::segment, [&](const FileName& name, auto& bytes) {
      if (std::cmp_not_equal(name.part, part) || bytes.empty()) return;
      round % 2 == 0 ? bytes.resize(place % bytes.size())
                     : static_cast<void>(bytes[place % bytes.size()] ^= std::byte{4});
    });
    ASSERT_EQ(resume(counting(18)), "") << round;
    warned += warnings.empty() ? 0 : 1;
  }
  EXPECT_GT(warned, 100);
}

TEST_F(State, GoesBackFromADamagedSnapshotToTheOneBefore) {
  int first = -1;
  leave_state(stepping(first));
  for_each_file(FileName::snapshot, [](const FileName& name, auto& bytes) {
    if (name.serial == 6 && name.part == 1) bytes[bytes.size() / 2] ^= std::byte{1};
  });
  EXPECT_EQ(resume(stepping(first), 4), "");
  EXPECT_EQ(first, 4);
  EXPECT_THAT(warnings, Contains(HasSubstr("-step6-part1.h5 is damaged")));
}

TEST_F(State, RefusesAndKeepsSnapshotsOfWhichNoneIsWhole) {
  int first = -1;
  leave_state(stepping(first));
  for_each_file(FileName::snapshot, [](const FileName&, auto& bytes) { bytes.pop_back(); });
  const std::vector<std::string> before = disks[0]->list();
  EXPECT_THAT(resume(stepping(first)), HasSubstr("no other snapshot is whole"));
  EXPECT_EQ(disks[0]->list(), before);
}

TEST_F(State, RefusesStateOfWhichBothCopiesOfAPieceAreGone) {
  leave_state(counting(9));
  disks[1] = std::make_shared<FragileDisk>();
  disks[2] = std::make_shared<FragileDisk>();
  const std::vector<std::string> before = disks[0]->list();
  EXPECT_THAT(resume(counting(9)), HasSubstr("every copy of part 1 of its journal is gone"));
  EXPECT_EQ(disks[0]->list(), before);
  EXPECT_EQ(Launch(one_rank_each(3), disks, 9, dsm::Resume::never).run(counting(18)), "");
}

TEST_F(State, WarnsOnceOfAFullDiskAndKeepsTheLastGoodState) {
  int first = -1;
  bool has_gone_back = false;
  for (std::int64_t room = 0; room < 20'000; room += 97) {
    disks = fresh_disks(3);
    *disks[room % 3]->room = room;
    const Body body = [&](Rank& rank) { counting(18)(rank), stepping(first)(rank); };
    leave_state(body);
    ASSERT_THAT(warnings, ElementsAre(HasSubstr("No space left on device; the job goes on"))) << room;
    ASSERT_EQ(resume(body), "") << room;
    has_gone_back |= first > 0 && first < 5;
  }
  EXPECT_TRUE(has_gone_back);
}

TEST_F(State, StaysWithinThreeTimesItsArrays) {
  disks = fresh_disks(1);
  constexpr std::size_t length = 1000;
  std::uint64_t most = 0;
  leave_state(
      [&](Rank& rank) {
        const auto sums = rank.world().array<std::uint64_t>("sums", length);
        Pool(rank.world(), resumable).for_each(600, [&](std::size_t i) {
          sums.accumulate({i % 10 * 100, i % 10 * 100 + 100}, std::vector<std::uint64_t>(100, 1));
          rank.sleep(std::chrono::milliseconds(5));
          std::uint64_t bytes = 0;
          for (const auto& entry : disks[0]->files) bytes += entry.second->size();
          most = std::max(most, bytes);
        });
      },
      {.domains = {0}});
  EXPECT_LE(most, 3 * length * sizeof(std::uint64_t));
}

TEST_F(State, AStreamsNextSinkGetsWhatTheLostOneMayNotHaveHad) {
  for (seed = 0; seed < 200; ++seed) {
    Cluster cluster({.domains = {0, 1, 0}, .survive = true}, seed);
    std::vector<std::vector<int>> sinks(20);
    ASSERT_EQ(cluster.run([&](Rank& rank) {
      Pool(rank.world(), "policy=guided")
          .stream(
              20, [](std::size_t i) { return i * i; },
              [&](std::size_t i, std::size_t square) {
                EXPECT_EQ(square, i * i);
                sinks[i].push_back(rank.number());
                if (rank.number() == 0 && i == seed % 20) cluster.kill_now(rank);
              });
    }),
              "");
    for (const auto& ranks : sinks)
      ASSERT_THAT(ranks, testing::AnyOf(ElementsAre(0), ElementsAre(1), ElementsAre(0, 1))) << seed;
  }
}

TEST_F(State, SnapshotsGoOnOnceARunHasMadeUpForALostRank) {
  Launch launch({.domains = {0, 1, 2}, .survive = true}, disks, 1);
  int first = -1;
  const Body body = [&](Rank& rank) {
    const auto cells = rank.world().array<int>("cells", 9);
    Checkpoint checkpoint(rank.world(), {{"cells", cells}});
    first = rank.world().broadcast(cells.get(0));
    for (int done = first; done < 4; ++done) {
      if (!launch.was_stopped && rank.number() == 2) launch.cluster.kill_now(rank);
      Pool(rank.world()).for_each(9, [&](std::size_t i) { cells.accumulate(i, 1); });
      checkpoint.offer();
      rank.sleep(std::chrono::milliseconds(5));
    }
    EXPECT_EQ(cells.get(8), 4);
  };
  ASSERT_EQ(launch.run([&](Rank& rank) {
    body(rank);
    launch.save_and_stop(rank);
  }),
            "");
  EXPECT_EQ(resume(body), "");
  EXPECT_EQ(first, 4);
}

TEST_F(State, TellsGroupsOfOneNameApart) {
  const auto body = [&](bool stops_early) {
    return [&, stops_early](Rank& rank) {
      const Group world = rank.world(), rows = world.split(rank.number() == 0 ? "a" : "b");
      const auto sums = world.array<int>("sums", 2);
      const Checkpoint checkpoint(world, {});
      const Group columns = world.split(rank.number() == 1 ? "a" : "b");
      for (int k = 0; k < (stops_early ? 1 : 2); ++k)
        Pool(k == 0 ? rows : columns, resumable).for_each(1, [&](std::size_t) { sums.accumulate(k, 1); });
      world.barrier();
      EXPECT_EQ(sums.get(0) * 10 + sums.get(1), stops_early ? 20 : 22);
    };
  };
  leave_state(body(true));
  EXPECT_EQ(resume(body(false)), "");
}

}  // namespace
}  // namespace plenum::test
