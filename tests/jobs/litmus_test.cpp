// Litmus tests of the memory model, on four compute ranks. Each runs once for every rotation of its roles over the
// ranks, so that the roles meet within a domain and across domains, at an object's home and away from it.
#include <gtest/gtest.h>

#include <cstdint>
#include <mutex>
#include <vector>

#include "support/ranks.hpp"

namespace plenum::test {
namespace {

constexpr int rounds = 60;

template <class Litmus>
void for_each_rotation(const Litmus& litmus) {
  on_compute_ranks([&](Runtime& runtime) {
    const Group world = runtime.world();
    ASSERT_GE(world.size(), 4);
    for (int shift = 0; shift < world.size(); ++shift) {
      litmus(world, (world.rank() + shift) % world.size());
      world.barrier();
    }
  });
}

void await(const Variable<int>& flag, int value) {
  for (int seen = flag.load(); seen != value;) seen = flag.wait(seen);
}

// One element in every domain's share, so that the writes take different routes from the flag's.
class Payload {
 public:
  explicit Payload(const Group& world) : data_(world.array<int>("payload", spacing * world.size())) {}

  void write(int value) const {
    for (std::size_t i = 0; i < data_.shape(); i += spacing) data_.put(i, value);
  }
  // This also leaves copies behind, which the next write must invalidate.
  void expect(int value) const {
    for (std::size_t i = 0; i < data_.shape(); i += spacing) EXPECT_EQ(data_.get(i), value) << "at " << i;
  }

 private:
  static constexpr std::size_t spacing = 1 << 15;
  Array<int> data_;
};

TEST(Litmus, MessagePassing) {
  for_each_rotation([](const Group& world, int role) {
    const Payload payload(world);
    const auto sent = world.variable<int>("sent");
    const auto received = world.variable<int>("received");
    for (int round = 1; round <= rounds; ++round) {
      if (role == 0) {
        payload.write(round);
        sent.store(round);
        await(received, round);
      } else if (role == 1) {
        await(sent, round);
        payload.expect(round);
        received.store(round);
      }
    }
  });
}

TEST(Litmus, CausalityThroughThreeRanksAndTwoGroups) {
  for_each_rotation([](const Group& world, int role) {
    const Payload payload(world);
    const auto first_hop = world.split(role == 0 || role == 1 ? "near" : "not near").variable<int>("flag");
    const auto second_hop = world.split(role == 1 || role == 2 ? "far" : "not far").variable<int>("flag");
    const auto received = world.variable<int>("received");
    for (int round = 1; round <= rounds; ++round) {
      if (role == 0) {
        payload.write(round);
        first_hop.store(round);
        await(received, round);
      } else if (role == 1) {
        await(first_hop, round);
        second_hop.store(round);
      } else if (role == 2) {
        await(second_hop, round);
        payload.expect(round);
        received.store(round);
      }
    }
  });
}

// The ranks meet only now and then, so that they stay in step and yet race in between.
void keep_in_step(const Group& world, int step) {
  if (step % 8 == 1) world.barrier();
}

TEST(Litmus, StoreBuffering) {
  for_each_rotation([](const Group& world, int role) {
    constexpr int steps = 4 * rounds;
    const auto x = world.variable<int>("x");
    const auto y = world.variable<int>("y");
    std::vector<int> seen(steps + 1);
    for (int step = 1; step <= steps; ++step) {
      keep_in_step(world, step);
      if (role > 1) continue;
      (role == 0 ? x : y).store(step);
      seen[step] = (role == 0 ? y : x).load();
    }

    const auto others = world.array<int>("seen", seen.size());
    if (role == 1) others.put({0, seen.size()}, seen);
    world.barrier();
    for (int step = 1; role == 0 && step <= steps; ++step) {
      const int missed = seen[step] + 1;
      if (missed > steps) continue;
      EXPECT_GE(others.get(missed), step) << "stores " << step << " and " << missed << " each missed the other";
    }
  });
}

TEST(Litmus, IndependentReadsOfIndependentWrites) {
  struct Sighting {
    int first, second;
  };
  for_each_rotation([](const Group& world, int role) {
    constexpr int steps = 4 * rounds;
    const auto x = world.variable<int>("x");
    const auto y = world.variable<int>("y");
    const Variable<int>& first = role % 2 == 0 ? x : y;
    const Variable<int>& second = role % 2 == 0 ? y : x;
    std::vector<Sighting> seen;
    for (int step = 1; step <= steps; ++step) {
      keep_in_step(world, step);
      if (role < 2) {
        first.store(step);
      } else {
        seen.push_back({first.load(), second.load()});
      }
    }

    const auto others = world.array<Sighting>("seen", steps);
    if (role == 3) others.put({0, steps}, seen);
    world.barrier();
    if (role != 2) return;
    const auto theirs = others.read({0, steps});
    int disagreements = 0;
    for (const Sighting mine : seen) {
      for (int k = 0; k < steps; ++k) disagreements += theirs(k).second < mine.first && mine.second < theirs(k).first;
    }
    EXPECT_EQ(disagreements, 0) << "two readers saw two stores in opposite orders";
  });
}

TEST(Litmus, WritersOfNeighbouringBytes) {
  for_each_rotation([](const Group& world, int role) {
    constexpr int size = 67;
    const auto bytes = world.array<std::uint8_t>("bytes", size);
    for (int round = 1; round <= rounds / 4; ++round) {
      for (int i = role; i < size; i += world.size()) {
        const auto value = static_cast<std::uint8_t>(round + i);
        if (round % 2 == 0) {
          bytes.put(i, value);
        } else {
          const auto one = bytes.update({i, i + 1});
          one(i) = value;
        }
      }
      world.barrier();
      for (int i = 0; i < size; ++i) EXPECT_EQ(bytes.get(i), round + i) << "at " << i;
      world.barrier();
    }
  });
}

TEST(Litmus, ALockCarriesWhatItGuards) {
  on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    const Payload payload(world);
    const auto count = world.array<int>("count", 1);
    const Mutex mutex = world.mutex("mutex");
    for (int round = 0; round < rounds; ++round) {
      const std::scoped_lock lock(mutex);
      const int before = count.get(0);
      payload.expect(before);
      payload.write(before + 1);
      count.put(0, before + 1);
    }
    world.barrier();
    EXPECT_EQ(count.get(0), rounds * world.size());
  });
}

}  // namespace
}  // namespace plenum::test
