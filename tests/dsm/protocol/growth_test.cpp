// Two cores cannot time a large job, so these count what the real servers send as the job grows.
#include "dsm/simulation/cluster.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <mutex>

namespace plenum::test {
namespace {

struct Load {
  std::uint64_t busiest = 0;  // the most messages that one server sent and received
  std::uint64_t peers = 0;    // the most servers that one heard from, and so keeps anything for
  std::uint64_t rounds = 0;   // the longest chain of messages
};

struct Loads {
  Load barrier, stencil, first_read, rewrite, lock;
};

/// Makes every rank do the step, with the network calm before and after. Rank 0 takes the counts.
void measure(Cluster& cluster, Rank& rank, Load& load, const std::function<void()>& step) {
  rank.await_calm();
  if (rank.number() == 0) cluster.reset_counts();
  rank.await_calm();
  step();
  rank.await_calm();
  if (rank.number() == 0) {
    std::map<int, Load> servers;
    for (const auto& [link, count] : cluster.traffic()) {
      servers[link.first].busiest += count;
      servers[link.second].busiest += count;
      ++servers[link.second].peers;
    }
    for (const auto& server : servers) {
      load = {std::max(load.busiest, server.second.busiest), std::max(load.peers, server.second.peers),
              cluster.depth()};
    }
  }
  rank.await_calm();
}

Loads loads_at(int domains) {
  ClusterSpec spec = one_rank_each(domains);
  spec.segment = 32 * domains + 4096;
  Cluster cluster(spec, 1);
  Loads loads;
  const auto body = [&](Rank& rank) {
    const Group world = rank.world();
    const int me = rank.number();
    const auto row = world.array<char, 2>("rows", {2, domains}, {.block = {2, 1}});
    const auto table = world.array<int>("table", 8, {.home = Home::first});
    const Mutex mutex = world.mutex("mutex");
    const auto sweep = [&](int from) {
      const int sum = row.get({from, (me + 1) % domains}) + row.get({from, (me + domains - 1) % domains});
      row.put({1 - from, me}, static_cast<char>(sum + 1));
      world.barrier();
    };
    measure(cluster, rank, loads.barrier, [&] { world.barrier(); });
    sweep(0);
    measure(cluster, rank, loads.stencil, [&] { sweep(1); });
    EXPECT_EQ(row.get({0, me}), 3);
    measure(cluster, rank, loads.first_read, [&] { EXPECT_EQ(table.get(3), 0); });
    measure(cluster, rank, loads.rewrite, [&] {
      if (me == 0) table.put(3, 7);
      world.barrier();
      EXPECT_EQ(table.get(3), 7);
    });
    measure(cluster, rank, loads.lock, [&] { const std::scoped_lock lock(mutex); });
    if (me == 0) cluster.stop(rank);
    world.barrier();
  };
  EXPECT_EQ(cluster.run(body), "");
  const auto show = [](const Load& load) { return fmt::format("{} messages, {} peers", load.busiest, load.peers); };
  fmt::print("{} domains: barrier {}, {} rounds; stencil {}; first read {}; rewrite {}; lock {}\n", domains,
             show(loads.barrier), loads.barrier.rounds, show(loads.stencil), show(loads.first_read),
             show(loads.rewrite), show(loads.lock));
  return loads;
}

// PLENUM_TEST_DOMAINS sets the largest job. By 64 domains every tree has a full first level.
TEST(Growth, NoServersLoadGrowsWithTheJob) {
  const char* asked = std::getenv("PLENUM_TEST_DOMAINS");
  loads_at(16);
  const Loads base = loads_at(64);
  std::uint64_t quadruplings = 1;
  for (int domains = 256; domains <= (asked != nullptr ? std::stoi(asked) : 256); domains *= 4, ++quadruplings) {
    const Loads loads = loads_at(domains);
    EXPECT_LE(loads.barrier.rounds, base.barrier.rounds + 2 * quadruplings);
    for (const auto part : {&Loads::barrier, &Loads::stencil, &Loads::first_read, &Loads::rewrite, &Loads::lock}) {
      EXPECT_LE((loads.*part).busiest, 2 * (base.*part).busiest) << domains << " domains";
      EXPECT_LE((loads.*part).peers, 2 * (base.*part).peers) << domains << " domains";
    }
  }
}

}  // namespace
}  // namespace plenum::test
