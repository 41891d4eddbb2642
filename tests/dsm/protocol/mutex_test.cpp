#include "dsm/simulation/cluster.hpp"

#include <gtest/gtest.h>

#include <mutex>

namespace plenum::test {
namespace {

TEST(Mutex, KeepsItsPromisesInADeepTreeOfDomains) {
  constexpr int domains = 14;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    ClusterSpec spec = one_rank_each(domains);
    spec.even_network = false;
    spec.fan_out = 1 + seed % 3;
    Cluster cluster(spec, seed);
    int writers = 0, readers = 0, count = 0;
    const auto body = [&](Rank& rank) {
      const Mutex mutex = rank.world().mutex("mutex");
      const auto guarded = rank.world().array<int>("guarded", 1);
      Random random(seed * domains + rank.number());
      for (int turn = 0; turn < 6; ++turn) {
        const bool shared = random.one_in(2);
        if (!random.one_in(3)) {
          shared ? mutex.lock_shared() : mutex.lock();
        } else if (!(shared ? mutex.try_lock_shared() : mutex.try_lock())) {
          continue;
        }
        EXPECT_EQ(writers + (shared ? 0 : readers), 0);
        ++(shared ? readers : writers);
        EXPECT_EQ(guarded.get(0), count);
        if (!shared) guarded.put(0, ++count);
        rank.pause();
        --(shared ? readers : writers);
        shared ? mutex.unlock_shared() : mutex.unlock();
      }
      rank.world().barrier();
      if (rank.number() == domains - 1) {
        rank.await_calm();
        ASSERT_TRUE(mutex.try_lock());
        mutex.unlock();
      }
      rank.world().barrier();
      mutex.lock_shared();
      rank.world().barrier();
      mutex.unlock_shared();
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
  }
}

TEST(Mutex, AWriterIsNotStarvedByReadersOrByItsNeighbours) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Cluster cluster({{0, 0, 1, 1, 2}}, seed);
    bool served = false;
    const auto body = [&](Rank& rank) {
      const Mutex mutex = rank.world().mutex("mutex");
      const bool shared = seed % 2 == 0;
      if (rank.number() == static_cast<int>(seed % 5)) {
        const std::scoped_lock lock(mutex);
        served = true;
      }
      for (int turns = 0; !served; ++turns) {
        ASSERT_LT(turns, 5000) << "seed " << seed;
        shared ? mutex.lock_shared() : mutex.lock();
        rank.pause();
        shared ? mutex.unlock_shared() : mutex.unlock();
      }
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
  }
}

}  // namespace
}  // namespace plenum::test
