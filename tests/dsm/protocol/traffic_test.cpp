#include "dsm/rank/cache/rent.hpp"
#include "dsm/simulation/cluster.hpp"

#include <gtest/gtest.h>

#include <mutex>

namespace plenum::test {
namespace {

/// The messages between domains that `work` causes, while all other ranks wait.
template <class F>
std::uint64_t cost_of(Cluster& cluster, Rank& rank, F work) {
  rank.await_calm();
  const std::uint64_t before = cluster.messages();
  work();
  rank.await_calm();
  return cluster.messages() - before;
}

TEST(Traffic, ASubgroupsStaysInItsDomains) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Cluster cluster({{0, 1, 2, 3, 3}}, seed);
    const auto body = [&](Rank& rank) {
      const Group half = rank.world().split(rank.number() >= 2 ? "east" : "west");
      rank.await_calm();
      auto before = cluster.traffic();
      rank.await_calm();
      if (rank.number() >= 2) {
        const auto array = half.array<int>("array", 64, {.block = 4});
        const auto variable = half.variable<int>("variable");
        const Mutex mutex = half.split("inner").mutex("mutex");
        for (int round = 0; round < 3; ++round) {
          const std::scoped_lock lock(mutex);
          for (std::size_t i = 0; i < 64; i += 5) array.put(i, array.get(i) + 1);
          variable.fetch_add(variable.load());
        }
        EXPECT_EQ(half.allreduce(1), 3);
        EXPECT_EQ(array.get(60), 9);
      }
      rank.await_calm();
      for (const auto& [link, count] : cluster.traffic()) {
        EXPECT_EQ(count > before[link], link.first >= 2 && link.second >= 2) << link.first << " to " << link.second;
      }
      rank.await_calm();
    };
    ASSERT_EQ(cluster.run(body), "");
  }
}

TEST(Traffic, AReReadSendsNothing) {
  Cluster cluster(one_rank_each(2), 1);
  const auto body = [&](Rank& rank) {
    const auto array = rank.world().array<int>("array", 256, {.block = 16});
    const auto variable = rank.world().variable<int>("variable");
    const Mutex mutex = rank.world().mutex("mutex");
    const std::vector<std::size_t> indices{3, 40, 77};
    const auto read = [&] {
      std::vector<int> values(16), gathered(3);
      const std::scoped_lock lock(mutex);
      array.get({16, 32}, values);
      array.gather(indices, gathered);
      const auto view = array.read({100, 120});
      EXPECT_EQ(array.get(90) + variable.load() + view(110), 0);
    };
    if (rank.number() == 1) {
      for (int paying = 0; paying < 2; ++paying) EXPECT_GT(cost_of(cluster, rank, read), 0U);
      EXPECT_EQ(cost_of(cluster, rank, read), 0U);
    }
    rank.world().barrier();
    if (rank.number() == 1) {
      EXPECT_EQ(cost_of(cluster, rank, read), 0U) << "a barrier must not invalidate what no one wrote";
    }
    rank.world().barrier();
  };
  EXPECT_EQ(cluster.run(body), "");
}

template <class F>
std::uint64_t bytes_for(Cluster& cluster, Rank& rank, F work) {
  rank.await_calm();
  const std::uint64_t before = cluster.bytes_received().at(rank.number());
  work();
  rank.await_calm();
  const std::uint64_t bytes = cluster.bytes_received().at(rank.number()) - before;
  rank.await_calm();  // or others could go on sending before this rank had counted
  return bytes;
}

TEST(Traffic, WhatIsReadOnceCostsItsBytesAndWhatIsReadOftenNothing) {
  ClusterSpec spec = one_rank_each(2);
  spec.segment = spec.memory = spec.cache = 16 << 20;
  Cluster cluster(spec, 1);
  const auto body = [&](Rank& rank) {
    const auto array = rank.world().array<double, 2>("array", {256, 512}, {.home = Home::first});
    std::vector<double> values(64 * 64);
    for (std::size_t tile = 0; tile < 16 && rank.number() == 1; ++tile) {
      const Box<2> box{{tile / 8 * 64, tile / 8 * 64 + 64}, {tile % 8 * 64, tile % 8 * 64 + 64}};
      EXPECT_LT(bytes_for(cluster, rank, [&] { array.get(box, values); }), values.size() * 8 + 100) << tile;
    }
    Random random(1);
    const auto gather = [&] {
      std::vector<Index<2>> indices;
      while (indices.size() < values.size()) indices.emplace_back(128 + random.below(128), random.below(512));
      array.gather(indices, values);
    };
    if (rank.number() == 1) {
      EXPECT_LT(bytes_for(cluster, rank, [&] { array.get({200, 7}); }), 100);
      for (int round = 0; round < 4; ++round) gather();
      EXPECT_EQ(cost_of(cluster, rank, gather), 0);
    }
    rank.world().barrier();
  };
  EXPECT_EQ(cluster.run(body), "");
}

TEST(Traffic, AHaloComesWithTheBarrierAndOnlyWhileItIsRead) {
  ClusterSpec spec = one_rank_each(8);
  spec.segment = spec.memory = spec.cache = 16 << 20;
  Cluster cluster(spec, 1);
  const auto body = [&](Rank& rank) {
    constexpr std::size_t half = 48, halo_bytes = 3 * half * half * 8;
    const auto grid = rank.world().array<double, 3>("grid", {2 * half, 2 * half, 2 * half}, {.home = Home::tiled});
    const Box<3> own = grid.local_box();
    std::vector<double> face(half * half);
    const auto step = [&](int number, bool reads) {
      grid.fill(own, number);
      rank.world().barrier();
      for (std::size_t d = 0; d < 3 && reads; ++d) {
        std::array ranges{own[0], own[1], own[2]};
        ranges[d] = own[d].begin == 0 ? Range(half, half + 1) : Range(half - 1, half);
        grid.get({ranges[0], ranges[1], ranges[2]}, face);
        EXPECT_EQ(std::ranges::count(face, number), face.size());
      }
      rank.world().barrier();
    };
    for (int number = 1; number <= 2; ++number)
      EXPECT_LT(bytes_for(cluster, rank, [&] { step(number, true); }), halo_bytes * 1.05);
    std::uint64_t asked = 0;
    rank.await_calm();
    if (rank.number() == 0) {
      cluster.tamper_with([&](dsm::Peer, std::uint8_t tag, base::Buffer&) {
        asked += tag == dsm::tag_of<dsm::message::Watch>() || tag == dsm::tag_of<dsm::message::Read>() ? 1 : 0;
      });
    }
    for (int number = 3; number <= 5; ++number)
      EXPECT_LT(bytes_for(cluster, rank, [&] { step(number, true); }), halo_bytes * 1.05);
    EXPECT_EQ(asked, 0);
    if (rank.number() == 0) cluster.tamper_with({});
    for (int number = 6; number <= 7; ++number) step(number, false);
    EXPECT_LT(bytes_for(cluster, rank, [&] { step(8, false); }), halo_bytes / 20);
    step(9, true);
  };
  EXPECT_EQ(cluster.run(body), "");
}

TEST(Traffic, ABoxThatChangesTwiceBetweenReadsIsSeldomSentAhead) {
  ClusterSpec spec = one_rank_each(2);
  spec.segment = spec.memory = spec.cache = 16 << 20;
  Cluster cluster(spec, 1);
  const auto body = [&](Rank& rank) {
    constexpr int steps = 100;
    const auto array = rank.world().array<double>("array", 1 << 14, {.home = Home::first});
    std::vector<double> values(1024);
    const std::uint64_t bytes = bytes_for(cluster, rank, [&] {
      for (int step = 0; step < 2 * steps; ++step) {
        if (rank.number() == 0) array.fill({0, values.size()}, step);
        rank.world().barrier();
        if (rank.number() == 1 && step % 2 == 1) {
          array.get({0, values.size()}, values);
          EXPECT_EQ(std::ranges::count(values, step), values.size());
        }
        rank.world().barrier();
      }
    });
    EXPECT_LT(bytes, 1.3 * steps * 8 * values.size());
  };
  EXPECT_EQ(cluster.run(body), "");
}

TEST(Rent, RisesWhileHomesAreSlowButLittleForOneSlowAnswer) {
  using namespace std::chrono_literals;
  dsm::Tariff tariff;
  const auto reads_until_copied = [&] { return dsm::copy_word::price / tariff.rent_of(8192, 32, 4096); };
  EXPECT_EQ(reads_until_copied(), 8);
  tariff.note_answer(8192, 2ms);
  EXPECT_GE(reads_until_copied(), 2);
  for (int answer = 0; answer < 4; ++answer) tariff.note_answer(8192, 500us);
  EXPECT_EQ(reads_until_copied(), 1);
  for (int answer = 0; answer < 20; ++answer) tariff.note_answer(8192, 5us);
  EXPECT_EQ(reads_until_copied(), 8);
}

TEST(Traffic, ABulkCallSendsOneMessageToEachHome) {
  ClusterSpec spec = one_rank_each(4);
  spec.segment = 1 << 20;
  Cluster cluster(spec, 1);
  const auto body = [&](Rank& rank) {
    constexpr std::size_t size = 8000;
    const auto array = rank.world().array<int>("array", size, {.block = 10, .home = Home::cyclic});
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < size; i += 7) indices.push_back(i);
    std::vector<int> some(indices.size(), 1), all(size);
    const std::vector<std::function<void()>> calls{
        [&] { array.scatter(indices, some); }, [&] { array.scatter_accumulate(indices, some); },
        [&] { array.gather(indices, some); },  [&] { array.put({0, size}, all); },
        [&] { array.fill({0, size}, 1); },     [&] { array.get({0, size}, all); }};
    for (std::size_t call = 0; call < calls.size() && rank.number() == 0; ++call) {
      const auto with_release = [&] {
        calls[call]();
        rank.release();
      };
      EXPECT_EQ(cost_of(cluster, rank, with_release), 6U) << "call " << call << ": three homes, and their answers";
    }
    rank.world().barrier();
  };
  EXPECT_EQ(cluster.run(body), "");
}

TEST(Traffic, AnOutsiderKeepsNoCopy) {
  Cluster cluster(one_rank_each(2), 1);
  const auto body = [&](Rank& rank) {
    const auto own = rank.world().split(rank.number() == 0 ? "a" : "b").array<int>("array", 4);
    const auto array = rank.open_array<int>("a/array");
    for (int turn = 0; turn < 2 && rank.number() == 1; ++turn) {
      EXPECT_EQ(cost_of(cluster, rank, [&] { array.get(1); }), 2U);
    }
    rank.world().barrier();
  };
  EXPECT_EQ(cluster.run(body), "");
}

}  // namespace
}  // namespace plenum::test
