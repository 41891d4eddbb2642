#include "dsm/ranks/fixture.hpp"

#include <map>
#include <mutex>
#include <shared_mutex>

namespace plenum::test {
namespace {

struct Ledger {
  std::string title;
  std::map<int, std::vector<double>> entries;

  template <class Archive>
  void serialize(Archive& archive, unsigned) {
    archive& title& entries;
  }
};

struct Padded {
  char flag;
  long number;
  bool operator==(const Padded&) const = default;
};

TEST(Variable, LoadsStoresAndAdds) {
  on_world([](Runtime&, const Group& world) {
    const auto count = world.variable<short>("count", static_cast<short>(world.leads() ? -5 : 99));
    const auto real = world.variable<double>("real");
    EXPECT_EQ(count.load(), -5);
    world.barrier();
    for (int turn = 0; turn < 20; ++turn) {
      count.fetch_add(1);
      real.fetch_add(0.25);
    }
    world.barrier();
    EXPECT_EQ(count.load(), 20 * world.size() - 5);
    EXPECT_EQ(real.load(), 5.0 * world.size());
    world.barrier();
    if (world.rank() == world.size() - 1) real.store(-1);
    world.barrier();
    EXPECT_EQ(real.load(), -1);
  });
}

TEST(Variable, OneRankWinsAnExchange) {
  on_world([](Runtime&, const Group& world) {
    const auto small = world.variable<int>("small", -1);
    const auto padded = world.variable<Padded>("padded", {'a', 0});
    const auto text = world.variable<std::string>("text", "open");
    int number = -1;
    Padded pair{'a', 0};
    std::string word = "open";
    const bool won = small.compare_exchange(number, world.rank());
    EXPECT_EQ(small.load(), won ? world.rank() : number);
    EXPECT_EQ(world.allreduce(won ? 1 : 0), 1);
    EXPECT_EQ(world.allreduce(padded.compare_exchange(pair, {'b', world.rank()}) ? 1 : 0), 1);
    EXPECT_EQ(world.allreduce(text.compare_exchange(word, "taken") ? 1 : 0), 1);
  });
}

TEST(Variable, UpdatesASerialisedValueAllOrNothing) {
  on_world([](Runtime&, const Group& world) {
    const auto ledger = world.variable<Ledger>("ledger", {"accounts", {}});
    for (std::size_t turn = 1; turn <= 10; ++turn) {
      const Ledger now = ledger.update([&](Ledger& value) { value.entries[world.rank()].resize(turn * 1000); });
      EXPECT_EQ(now.entries.at(world.rank()).size(), turn * 1000);
    }
    const auto spoil = [](Ledger& value) {
      value.title.clear();
      throw std::runtime_error("no");
    };
    EXPECT_THROW(ledger.update(spoil), std::runtime_error);
    world.barrier();
    const Ledger last = ledger.load();
    EXPECT_EQ(last.title, "accounts");
    ASSERT_EQ(last.entries.size(), static_cast<std::size_t>(world.size()));
    for (const auto& entry : last.entries) EXPECT_EQ(entry.second.size(), 10000U);
  });
}

TEST(Variable, WaitPassesATurnAround) {
  on_world([](Runtime&, const Group& world) {
    const auto turn = world.variable<int>("turn");
    const auto trail = world.variable<std::string>("trail");
    for (int mine = world.rank(); mine < 5 * world.size(); mine += world.size()) {
      for (int now = turn.load(); now != mine;) now = turn.wait(now);
      turn.store(mine + 1);
    }
    std::string seen = trail.load();
    while (static_cast<int>(seen.size()) < world.rank()) seen = trail.wait(seen);
    trail.store(seen + "x");
    world.barrier();
    EXPECT_EQ(turn.load(), 5 * world.size());
    EXPECT_EQ(trail.load(), std::string(world.size(), 'x'));
  });
}

TEST(Mutex, KeepsWritersApartAndLetsReadersIn) {
  on_world([](Runtime&, const Group& world) {
    const Mutex mutex = world.mutex("mutex");
    const auto pair = world.array<int>("pair", 2, {.block = 1});
    for (int turn = 0; turn < 100; ++turn) {
      {
        const std::scoped_lock lock(mutex);
        pair.put(0, pair.get(0) + 1);
        pair.put(1, pair.get(1) + 1);
      }
      const std::shared_lock lock(mutex);
      EXPECT_EQ(pair.get(0), pair.get(1));
    }
    world.barrier();
    const std::shared_lock lock(mutex);
    world.barrier();  // all hold it at once
    EXPECT_EQ(pair.get(1), 100 * world.size());
  });
}

TEST(Mutex, TryLocksFailOnlyIfTheyMust) {
  on_world([](Runtime&, const Group& world) {
    const Mutex mutex = world.mutex("mutex");
    for (int holder = 0; holder < world.size(); ++holder) {
      const bool mine = world.rank() == holder, tests = world.rank() == (holder + 1) % world.size() && !mine;
      EXPECT_TRUE(!mine || mutex.try_lock());
      world.barrier();
      EXPECT_FALSE(tests && (mutex.try_lock() || mutex.try_lock_shared()));
      world.barrier();
      if (mine) mutex.unlock();
      EXPECT_TRUE(!mine || mutex.try_lock_shared());
      world.barrier();
      if (tests) {
        EXPECT_FALSE(mutex.try_lock());
        ASSERT_TRUE(mutex.try_lock_shared());
        mutex.unlock_shared();
      }
      world.barrier();
      if (mine) mutex.unlock_shared();
      world.barrier();
    }
  });
}

TEST(Mutex, TwoCanBeLockedTogetherInAnyOrder) {
  on_world([](Runtime&, const Group& world) {
    const Mutex a = world.mutex("a"), b = world.mutex("b");
    const auto count = world.array<int>("count", 1);
    for (int turn = 0; turn < 20; ++turn) {
      const std::scoped_lock lock(world.rank() % 2 == 0 ? a : b, world.rank() % 2 == 0 ? b : a);
      count.put(0, count.get(0) + 1);
    }
    world.barrier();
    EXPECT_EQ(count.get(0), 20 * world.size());
  });
}

}  // namespace
}  // namespace plenum::test
