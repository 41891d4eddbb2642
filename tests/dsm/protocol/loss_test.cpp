#include "dsm/port/port.hpp"
#include "dsm/simulation/cluster.hpp"

#include <plenum/error.hpp>

#include <gtest/gtest.h>

#include <mutex>
#include <set>
#include <shared_mutex>

namespace plenum::test {
namespace {

ClusterSpec random_cluster(Random& random) {
  ClusterSpec spec{.domains = {}, .survive = true, .fan_out = 2};
  const int domains = random.between(1, 8);
  for (int rank = 0, ranks = domains + random.between(2, 4); rank < ranks; ++rank) {
    spec.domains.push_back(rank < domains ? rank : random.below(domains));
  }
  return spec;
}

/// Repeats some work among the survivors until it ends with no loss.
template <class F>
void until_no_loss(Rank& rank, F work) {
  for (Group group = rank.world();;) {
    try {
      return work(rank, group);
    } catch (const RankLost&) {
      group = group.survivors();
    }
  }
}

/// Returns whether the call was broken off.
template <class F>
bool is_broken_off(F call) {
  try {
    call();
    return false;
  } catch (const RankLost&) {
    return true;
  }
}

TEST(Loss, AfterAFailureAReadIsRightOrThrows) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Cluster cluster({.domains = {0, 1}}, seed);
    const auto body = [](Rank& rank) {
      const auto array = rank.world().array<int>("array", 32, {.block = 16, .home = Home::first});
      const auto never_set = rank.world().variable<bool>("never set");
      if (rank.number() == 0) array.fill({0, 32}, 7);
      rank.world().barrier();
      EXPECT_EQ(array.get(0), 7);
      if (rank.number() == 0) {
        rank.await_calm();
        throw std::runtime_error("planted");
      }
      EXPECT_TRUE(is_broken_off([&] { never_set.wait(false); }));
      EXPECT_TRUE(is_broken_off([&] { const auto view = array.write({16, 17}); }));
      for (int turn = 1; turn <= 200; ++turn) {
        is_broken_off([&] { EXPECT_EQ(array.get(16), 7); });
        rank.pause();
        is_broken_off([&] {
          array.put(0, turn);
          EXPECT_EQ(array.get(0), turn);
        });
      }
    };
    ASSERT_EQ(cluster.run(body), "planted") << "seed " << seed;
  }
}

TEST(Loss, SurvivorsAgreeWhereverRanksDie) {
  int runs_with_a_loss = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    const ClusterSpec spec = random_cluster(random);
    Cluster cluster(spec, seed);
    for (int i = 0; i < 2; ++i)
      cluster.kill_after(random.below(150 * spec.domains.size()), random.below(spec.domains.size()));
    std::set<int> sizes;
    const auto work = [&](Rank& rank, const Group& group) {
      const auto array = group.array<int>("array", 32, {.block = 4});
      const Mutex mutex = group.mutex("mutex");
      const auto variable = group.split(group.rank() % 2 == 0 ? "even" : "odd").variable<int>("variable");
      for (int round = 0; round < 2; ++round) {
        const std::scoped_lock lock(mutex);
        array.put(9, array.get(9) + 1);
        variable.fetch_add(variable.load());
      }
      // An exception, since the cluster ignores what a dead rank finds as it unwinds.
      if (group.allreduce(1) != group.size() || array.get(9) != 2 * group.size() ||
          rank.open_array<int>("array").get(9) != 2 * group.size()) {
        throw std::logic_error("a survivor saw a wrong count");
      }
      group.barrier();
      sizes.insert(group.size());
    };
    ASSERT_EQ(cluster.run([&](Rank& rank) { until_no_loss(rank, work); }), "") << "seed " << seed;
    ASSERT_EQ(sizes.size(), 1U) << "seed " << seed;
    runs_with_a_loss += *sizes.begin() < static_cast<int>(spec.domains.size()) ? 1 : 0;
  }
  EXPECT_GT(runs_with_a_loss, 1000);
}

TEST(Loss, TheNextLockAfterTheHolderDiesThrowsOnceAndLeavesTheMutexFree) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Cluster cluster({.domains = {0, 1, 1, 2}, .survive = true}, seed);
    const int victim = static_cast<int>(seed % 4);
    int told = 0, entered = 0;
    const auto body = [&](Rank& rank) {
      const Mutex mutex = rank.world().mutex("mutex");
      if (rank.number() == victim) mutex.lock();
      rank.world().barrier();
      if (rank.number() == victim) cluster.kill_now(rank);
      try {
        const std::scoped_lock lock(mutex);
      } catch (const RankLost&) {
        ++told;
      }
      const std::scoped_lock lock(mutex);
      ++entered;
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
    ASSERT_EQ(told, 1) << "seed " << seed;
    ASSERT_EQ(entered, 3) << "seed " << seed;
  }
}

TEST(Loss, ADeadReaderIsNewsToTheNextWriterAndNotToOtherReaders) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Cluster cluster({.domains = {0, 1, 1, 2, 3, 4}, .survive = true}, seed);
    const int victim = static_cast<int>(seed % 6), writer = (victim + 1 + static_cast<int>(seed / 6 % 5)) % 6;
    int told = 0;
    const auto body = [&](Rank& rank) {
      const Mutex mutex = rank.world().mutex("mutex");
      mutex.lock_shared();
      rank.world().barrier();
      if (rank.number() == victim) cluster.kill_now(rank);
      const Group living = rank.world().survivors();
      mutex.unlock_shared();
      EXPECT_NO_THROW(const std::shared_lock again(mutex));
      living.barrier();
      try {
        if (rank.number() == writer || seed % 4 == 0) const std::scoped_lock lock(mutex);
      } catch (const RankLost&) {
        ++told;
      }
      living.barrier();
      const std::scoped_lock lock(mutex);
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
    ASSERT_EQ(told, 1) << "seed " << seed;
  }
}

TEST(Loss, AWaiterThatDiesTooDoesNotSwallowTheNews) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const bool shared = seed / 4 % 2 == 0;
    Cluster cluster({.domains = {0, static_cast<int>(seed % 2), static_cast<int>(seed / 2 % 2)}, .survive = true},
                    seed);
    bool told = false;
    const auto body = [&](Rank& rank) {
      const Mutex mutex = rank.world().mutex("mutex");
      if (rank.number() == 0) mutex.lock();
      rank.world().barrier();
      if (rank.number() == 1) shared ? mutex.lock_shared() : mutex.lock();
      rank.await_calm();
      if (rank.number() == 0) {
        cluster.kill_after(0, 1);
        cluster.kill_now(rank);
      }
      try {
        shared ? mutex.lock_shared() : mutex.lock();
      } catch (const RankLost&) {
        told = true;
      }
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
    ASSERT_TRUE(told) << "seed " << seed;
  }
}

/// What a pool's run tells the server.
void pass_milestone(const Group& group) {
  dsm::Port port(detail::Access::core(group), dsm::ServiceId::extension);
  port.pass_milestone(port.next_serial());
}

TEST(Loss, FailsTheJobUnlessALaterMilestoneOrRegroupingMakesUpForIt) {
  enum Sequel { nothing, barrier, milestone, survivors, other_group, sequels };
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    const ClusterSpec spec = random_cluster(random);
    Cluster cluster(spec, seed);
    const int victim = random.below(spec.domains.size()), shared = random.below(3);
    const auto sequel = static_cast<Sequel>(seed % sequels);
    const auto body = [&](Rank& rank) {
      const Group world = rank.world(), side = world.split(rank.number() == victim ? "victim" : "others");
      for (int i = 0; i < shared; ++i) pass_milestone(world);
      if (rank.number() == victim) cluster.kill_now(rank);
      if (sequel == barrier) is_broken_off([&] { world.barrier(); });
      if (sequel == milestone) pass_milestone(world);
      if (sequel == survivors) world.survivors();
      if (sequel == other_group) pass_milestone(side.survivors());
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
    const int status = sequel == milestone || sequel == survivors ? 0 : 1;
    ASSERT_EQ(cluster.statuses(), std::vector(cluster.statuses().size(), status)) << "seed " << seed;
    ASSERT_EQ(std::ssize(cluster.said()), status) << "seed " << seed;
    for (const std::string& text : cluster.said())
      ASSERT_TRUE(text.starts_with("rank " + std::to_string(victim) + " died")) << text;
  }
}

TEST(Loss, AJobThatSucceedsHasSavedItsResultWhereverRanksDie) {
  int failures = 0, survivals = 0;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    const ClusterSpec spec = random_cluster(random);
    Cluster cluster(spec, seed);
    for (int victim = 0; victim < 2; ++victim) cluster.kill_after(random.below(30 * spec.domains.size()), victim);
    std::vector<bool> saved(spec.domains.size());
    std::set<int> leaders;
    const auto body = [&](Rank& rank) {
      const Group living = rank.world().survivors();
      const int leader = dsm::Port(detail::Access::core(living), dsm::ServiceId::extension).members().front();
      rank.pause();
      if (cluster.is_dead(rank.number())) return;
      leaders.insert(leader);
      saved[rank.number()] = living.leads();
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
    ASSERT_EQ(leaders.size(), 1U) << "seed " << seed;
    const bool failed = cluster.statuses().back() != 0;
    ASSERT_TRUE(failed || saved[*leaders.begin()]) << "seed " << seed;
    ASSERT_FALSE(failed && *leaders.begin() == 2) << "seed " << seed;
    failures += failed ? 1 : 0;
    survivals += !failed && *leaders.begin() > 0 ? 1 : 0;
  }
  EXPECT_GT(failures, 100);
  EXPECT_GT(survivals, 100);
}

/// Each rank is a member of one half, and an outsider to the other.
std::array<Variable<int>, 3> variables_of_all_kinds(Rank& rank) {
  const auto whole = rank.world().variable<int>("whole");
  const auto own = rank.world().split(rank.number() % 2 == 0 ? "even" : "odd").variable<int>("half");
  rank.world().barrier();
  std::array all{whole, rank.open_variable<int>("even/half"), rank.open_variable<int>("odd/half")};
  rank.world().barrier();
  return all;
}

TEST(HopelessWait, ThrowsOnceEveryRankHasLeftOrWaitsToo) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    ClusterSpec spec = random_cluster(random);
    spec.survive = seed % 2 == 0;
    Cluster cluster(spec, seed);
    const bool with_loss = seed % 4 == 0;
    int waiting = 0, told = 0;
    const auto body = [&](Rank& rank) {
      const Variable<int> variable = variables_of_all_kinds(rank)[random.below(3)];
      rank.sleep(std::chrono::milliseconds(random.below(500)));
      if (with_loss && rank.number() == 1) cluster.kill_now(rank);
      if (rank.number() != 2 && random.one_in(2)) return;
      ++waiting;
      try {
        variable.wait(0);
      } catch (const UsageError&) {
        told += with_loss ? 0 : 1;
      } catch (const RankLost&) {
        told += with_loss ? 1 : 0;
      }
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
    ASSERT_EQ(told, waiting) << "seed " << seed;
  }
}

/// All but one rank wait at any time, and the pauses end just as servers list and recount them.
TEST(HopelessWait, IsNeverSaidOfOneThatEnds) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    ClusterSpec spec = random_cluster(random);
    spec.survive = false;
    Cluster cluster(spec, seed);
    const int ranks = static_cast<int>(spec.domains.size());
    const auto body = [&](Rank& rank) {
      const auto variables = variables_of_all_kinds(rank);
      for (int turn = rank.number(); turn < 2 * ranks; turn += ranks) {
        const Variable<int>& baton = variables[(turn + seed) % 3];
        for (int seen = baton.load(); seen < turn;) seen = baton.wait(seen);
        rank.sleep(std::chrono::milliseconds(100 * random.below(4)));
        variables[(turn + 1 + seed) % 3].store(turn + 1);
      }
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
  }
}

TEST(HopelessWait, IsNotSaidWhileGuestsMayCome) {
  Cluster cluster({.domains = {0}}, 0);
  const auto body = [](Rank& rank) {
    dsm::Port(detail::Access::core(rank.world()), dsm::ServiceId::extension).expect_guests(true);
    rank.world().variable<int>("variable").wait(0);
  };
  EXPECT_TRUE(cluster.run(body).starts_with("the job hangs"));
}

TEST(Creation, AFailureInOneDomainLeavesNothingBehindAndTheNameFree) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Cluster cluster({.domains = {0, 1, 1, 1}, .memory = 1000}, seed);
    const auto body = [&](Rank& rank) {
      EXPECT_THROW(rank.world().array<char>("array", 2000), ResourceError);
      rank.await_calm();
      EXPECT_EQ(cluster.live_objects(), 0U);
      rank.await_calm();
      const auto smaller = rank.world().array<char>("array", 1000);
      EXPECT_EQ(rank.open_array<char>("array").shape(), 1000U);
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
  }
}

TEST(Loss, SurvivorsSeeOneValueOfWhatADeadRankHadNotReleased) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Cluster cluster({.domains = {0, 0, 1, 2}, .survive = true}, seed);
    const auto body = [&](Rank& rank) {
      const auto array = rank.world().array<int>("array", 16, {.block = 4});
      EXPECT_EQ(array.get(0) + array.get(15), 0);
      rank.world().barrier();
      if (rank.number() == 1) {
        array.put(0, 5);
        const auto view = array.update({12, 16});
        view(15) = 7;
        cluster.kill_now(rank);
      }
      const Group living = rank.world().survivors();
      for (const std::size_t index : {0, 15}) {
        EXPECT_EQ(living.allreduce(array.get(index), Op::min), living.allreduce(array.get(index), Op::max));
      }
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
  }
}

}  // namespace
}  // namespace plenum::test
