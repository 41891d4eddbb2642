#include "dsm/ranks/fixture.hpp"

#include <unistd.h>

namespace plenum::test {
namespace {

TEST(Misuse, BadIndicesAndSpansWriteNothing) {
  on_world([](Runtime&, const Group& world) {
    const auto grid = world.array<double, 2>("grid", {4, 5});
    const auto line = world.array<int>("line", 9);
    std::vector<double> three(3, 1.0), all(20);
    grid.get({0, 0});  // so that the inline path is tried
    expect_error([&] { grid.get({0, 5}); }, world, {"'grid'", "[0, 5]", "[4, 5]"});
    expect_error([&] { grid.put({-1, 0}, 1); }, world, {"'grid'", "[-1, 0]"});
    expect_error([&] { grid.put({{0, 2}, {0, 2}}, three); }, world, {"'grid'", "4 elements", "has 3"});
    expect_error([&] { grid.get({{0, 1}, {0, 2}}, three); }, world, {"'grid'", "2 elements", "has 3"});
    expect_error([&] { grid.read({{0, 5}, {0, 1}}); }, world, {"'grid'", "out of bounds"});
    expect_error([&] { grid.scatter(std::vector<Index<2>>{{0, 0}, {1, 1}, {4, 0}}, three); }, world, {"[4, 0]"});
    expect_error([&] { grid.gather(std::vector<Index<2>>{{0, 0}}, three); }, world, {"1 indices", "3 elements"});
    expect_error([&] { grid.accumulate({0, 0}, 1, Op::bit_or); }, world, {"'grid'", "integer"});
    expect_error([&] { line.scatter(std::vector<std::size_t>{1, 9}, std::vector{1, 1}); }, world, {"'line'", "[9]"});
    expect_error([&] { line.fetch_add(9, 1); }, world, {"'line'", "[9]"});
    world.barrier();
    grid.get({{0, 4}, {0, 5}}, all);
    EXPECT_THAT(all, testing::Each(0));
    EXPECT_EQ(line.get(1), 0);
  });
}

TEST(Misuse, OpeningAsTheWrongThing) {
  struct A {
    int a, b;
  };
  struct B {
    float a, b;
  };
  const auto body = [](Runtime& runtime, const Group& world) {
    const auto grid = world.array<double, 2>("grid", {4, 5});
    const auto pair = world.variable<A>("pair");
    expect_error([&] { runtime.open_array<long, 2>("grid"); }, world, {"'grid'", "double", "int64"});
    expect_error([&] { runtime.open_array<double>("grid"); }, world, {"'grid'", "2-dimensional", "1-dimensional"});
    expect_error([&] { runtime.open_variable<double>("grid"); }, world, {"'grid'", "array", "variable"});
    expect_error([&] { runtime.open_variable<B>("pair"); }, world, {"'pair'"});
    expect_error([&] { runtime.open_array<double>("no/such"); }, world, {"'no/such'"});
    world.barrier();
  };
  on_world(body, "lease=100ms");
}

TEST(Misuse, MismatchedCollectivesThrowOnAllAndLeaveTheGroupUsable) {
  on_world([](Runtime&, const Group& world) {
    const bool odd_one = world.rank() == world.size() - 1;
    expect_error([&] { odd_one ? world.barrier() : void(world.allreduce(1)); }, world,
                 {"barrier()", "allreduce<int32>"});
    expect_error([&] { world.allreduce(1, odd_one ? Op::min : Op::sum); }, world, {"(min)", "(sum)"});
    expect_error([&] { world.broadcast(1, odd_one ? 1 : 0); }, world, {"root 0", "root 1"});
    expect_error([&] { world.broadcast(1, world.size()); }, world, {"root must be"});
    expect_error([&] { world.array<int>("a", odd_one ? 3 : 4); }, world, {"'a'", "[3]", "[4]"});
    expect_error([&] { world.mutex(odd_one ? "x" : "y"); }, world, {"'x'", "'y'"});
    expect_error([&] { odd_one ? void(world.split("s")) : void(world.variable<int>("v")); }, world, {"split", "'v'"});
    expect_error([&] { world.array<int, 2>("a", {3, -1}); }, world, {"'a'", "negative"});
    expect_error([&] { world.mutex(std::string(100'000, 'm')); }, world, {"at most"});
    EXPECT_EQ(world.allreduce(1), world.size());
  });
}

TEST(Misuse, ACollectiveThatARankSkipsByClosing) {
  on_world([](Runtime&, const Group& world) {
    if (!world.leads()) expect_error([&] { world.barrier(); }, world, {"barrier()", "rank 0", "closed"});
  });
}

TEST(Misuse, LockingTwiceAndUnlockingAnothersLock) {
  on_world([](Runtime&, const Group& world) {
    const Mutex mutex = world.mutex("door");
    if (world.leads()) mutex.lock();
    world.barrier();
    if (world.leads()) {
      expect_error([&] { mutex.lock(); }, world, {"'door'", "already"});
      expect_error([&] { mutex.try_lock_shared(); }, world, {"'door'", "already"});
      expect_error([&] { mutex.unlock_shared(); }, world, {"'door'", "unlock()"});
    } else {
      expect_error([&] { mutex.unlock(); }, world, {"'door'", "does not hold"});
    }
    world.barrier();
    if (!world.leads()) mutex.lock();
    mutex.unlock();
  });
}

TEST(Misuse, UseAfterClose) {
  on_world([](Runtime& runtime, const Group& world) {
    const auto array = world.array<int>("array", 100);
    const auto variable = world.variable<int>("variable");
    const Mutex mutex = world.mutex("mutex");
    const std::size_t mine = array.local_range().begin;
    array.put(mine, array.get(mine));  // so that the inline paths are tried
    runtime.close();
    runtime.close();
    expect_error([&] { array.get(mine); }, world, {"'array'", "closed"});
    expect_error([&] { array.put(mine, 1); }, world, {"'array'", "closed"});
    expect_error([&] { array.read({0, 1}); }, world, {"'array'", "closed"});
    expect_error([&] { variable.load(); }, world, {"'variable'", "closed"});
    expect_error([&] { mutex.lock(); }, world, {"'mutex'", "closed"});
    expect_error([&] { world.barrier(); }, world, {"world", "closed"});
    expect_error([&] { runtime.release(); }, world, {"closed"});
    expect_error([&] { runtime.open_array<int>("array"); }, world, {"'array'", "closed"});
  });
}

TEST(Memory, ExhaustionIsAnErrorOnEveryMemberAndFreeingMendsIt) {
  on_world([](Runtime&, const Group& world) {
    const auto small = world.array<int>("small", 10'000);
    small.fill(small.local_range(), 3);
    // Pages are taken only when they are written, so this uses none.
    const std::size_t piece = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 64;
    std::vector<Array<char>> pieces;
    const auto exhaust = [&] {
      while (pieces.size() < 100) pieces.push_back(world.array<char>("piece", piece, {.home = Home::first}));
    };
    expect_error<ResourceError>(exhaust, world, {"'piece'", "memory"});
    const std::size_t fitted = pieces.size();
    EXPECT_EQ(world.allreduce(fitted, Op::min), world.allreduce(fitted, Op::max));
    expect_error<ResourceError>([&] { world.array<double, 2>("vast", {1L << 40, 1L << 40}); }, world, {"'vast'"});
    EXPECT_EQ(small.get(0) + small.get(9999), 6);
    pieces.clear();
    expect_error<ResourceError>(exhaust, world, {"'piece'"});
    EXPECT_EQ(pieces.size(), fitted);
  });
}

}  // namespace
}  // namespace plenum::test
