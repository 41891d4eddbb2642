// Random programs of pool runs on the simulated cluster. Each must give what it gives on plain memory, in one domain
// and in several, with every setting of `duplicates` and `overlap`.

#include "dsm/simulation/cluster.hpp"
#include "settings.hpp"

#include <plenum/sched.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

namespace plenum::test {
namespace {

using Value = std::uint32_t;

/// The calls of an Array that tasks make, on plain memory.
struct Plain {
  struct Window {
    Value& operator()(std::size_t i) const { return (*cells)[i]; }
    std::vector<Value>* cells;
  };
  Value get(std::size_t i) const { return (*cells)[i]; }
  void put(std::size_t i, Value value) const { (*cells)[i] = value; }
  void accumulate(std::size_t i, Value value) const { (*cells)[i] += value; }
  Value fetch_add(std::size_t i, Value value) const { return std::exchange((*cells)[i], (*cells)[i] + value); }
  Window update(Range) const { return {cells}; }
  Window write(Range) const { return {cells}; }

  std::vector<Value>* cells;
};

/// Task i owns the elements i, i + tasks, and so on. All accumulate into the last.
struct Program {
  explicit Program(std::uint64_t program_seed) : seed(program_seed) {
    Random random(seed);
    tasks = random.between(1, 12);
    size = 3 * tasks + 1;
    ranks = random.between(2, 4);
    layout = {static_cast<std::size_t>(random.below(9)), static_cast<Home>(random.below(3))};
    duplicates = random.one_in(2);
    overlap = random.one_in(2);
    options = fmt::format("duplicates={} overlap={} policy={}", duplicates, overlap,
                          random.one_in(2) ? "static" : "adaptive");
  }

  /// Returns a digest of what it has read. `rest` lets other things happen.
  template <class A, class Rest>
  Value task(const A& array, int round, std::size_t i, Rest rest) const {
    Random random(seed ^ (round * 100 + i + 1) * 0x9e3779b97f4a7c15);
    const auto mine = [&] { return i + tasks * random.below(3); };
    Value digest = 0;
    const auto see = [&](Value value) { digest = digest * 31 + value; };
    for (int steps = random.between(1, 6); steps > 0; --steps) {
      const std::size_t element = mine();
      const auto value = static_cast<Value>(random.below(3));
      switch (random.below(7)) {
        case 0: array.put(element, value); break;
        case 1: array.accumulate(random.one_in(2) ? element : size - 1, value); break;
        case 2:
          // A copy would repeat an atomic that is not held back.
          if (duplicates || random.one_in(2)) array.put(element, value);
          see(array.fetch_add(element, 1));
          break;
        case 3:
        case 4:
          try {
            const auto view = random.one_in(2) ? array.update({0, size}) : array.write({0, size});
            view(element) += value;
            rest(random.one_in(4));
            if (random.one_in(2)) throw std::range_error("unwinding");
            see(array.get(mine()));
            array.accumulate(mine(), value);
            see(view(mine()));
          } catch (const std::range_error&) {
          }
          break;
        default: see(array.get(element));
      }
      rest(random.one_in(8));
    }
    return digest;
  }

  static constexpr int rounds = 3;
  std::uint64_t seed;
  std::size_t tasks, size;
  int ranks;
  Layout<1> layout;
  bool duplicates, overlap;
  std::string options;
};

/// Before each run the ranks add to their shares. After it each reads all, and in the end it has the tasks' digests
/// too.
std::vector<Value> expected_reads(const Program& program) {
  std::vector<Value> cells(program.size), reads;
  for (int round = 0; round < Program::rounds; ++round) {
    for (Value& cell : cells) cell += round;
    for (std::size_t i = 0; i < program.tasks; ++i) reads.push_back(program.task(Plain{&cells}, round, i, [](bool) {}));
    reads.insert(reads.end(), cells.begin(), cells.end());
  }
  return reads;
}

std::string check(const Program& program, bool one_domain, std::uint64_t schedule, std::uint64_t& executions) {
  Random random(schedule);
  ClusterSpec spec{.domains = {}, .cache = random.one_in(2) ? 4096U : 128U, .segment = 8192};
  for (int rank = 0; rank < program.ranks; ++rank)
    spec.domains.push_back(one_domain ? 0 : rank < 2 ? rank : random.below(2));
  const std::vector<Value> expected = expected_reads(program);
  return Cluster(spec, schedule).run([&](Rank& rank) {
    const auto array = rank.world().array<Value>("array", program.size, program.layout);
    Pool pool(rank.world(), program.options);
    const auto rest = [&](bool long_time) { long_time ? rank.sleep(std::chrono::milliseconds(30)) : rank.pause(); };
    std::vector<Value> reads;
    for (int round = 0; round < Program::rounds; ++round) {
      for (std::size_t i = array.local_range().begin; i < array.local_range().end; ++i)
        array.put(i, array.get(i) + round);
      if (program.overlap) rank.world().barrier();
      const auto digests = pool.map(program.tasks, [&](std::size_t i) {
        ++executions;
        return program.task(array, round, i, rest);
      });
      reads.insert(reads.end(), digests.begin(), digests.end());
      for (std::size_t i = 0; i < program.size; ++i) reads.push_back(array.get(i));
      rank.world().barrier();
    }
    if (reads != expected) {
      throw std::logic_error(fmt::format("with {} tasks and {}, rank {} read {}, but plain memory gives {}",
                                         program.tasks, program.options, rank.number(), reads, expected));
    }
  });
}

TEST(Layouts, PoolProgramsGiveWhatPlainMemoryGives) {
  const std::uint64_t first = setting("PLENUM_TEST_SEED", 0), count = setting("PLENUM_TEST_SCHEDULES", 2000);
  std::uint64_t repeats = 0;
  for (std::uint64_t schedule = first; schedule < first + count; ++schedule) {
    const Program program(schedule / 4);
    std::uint64_t executions = 0;
    ASSERT_EQ(check(program, schedule % 4 == 0, schedule, executions), "") << "PLENUM_TEST_SEED=" << schedule;
    const std::uint64_t extra = executions - Program::rounds * program.tasks;
    ASSERT_TRUE(program.duplicates || extra == 0) << "a task ran twice with PLENUM_TEST_SEED=" << schedule;
    repeats += extra;
  }
  EXPECT_GT(repeats, count / 10);
}

TEST(Layouts, IdleWorkersTakeOverAllThatAStuckOneHasNotStarted) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const int tasks = 2 + static_cast<int>(seed % 60), stuck = Random(seed).below(tasks);
    std::vector<int> starts(tasks);
    Cluster cluster({.domains = {0, static_cast<int>(seed % 2), 0}, .segment = 8192}, seed);
    const std::string failure = cluster.run([&](Rank& rank) {
      const auto others = rank.world().variable<int>("others");
      Pool(rank.world(), seed % 3 == 0 ? "policy=static" : "").for_each(tasks, [&](std::size_t i) {
        ++starts[i];
        if (std::cmp_not_equal(i, stuck)) return void(others.fetch_add(1));
        for (int done = others.load(); done < tasks - 1;) done = others.wait(done);
      });
    });
    ASSERT_EQ(failure, "") << "seed " << seed;
    ASSERT_EQ(starts, std::vector(tasks, 1)) << "seed " << seed;
  }
}

TEST(Layouts, AMutexWhoseHolderDiedInATaskIsSimplyFree) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Cluster cluster({.domains = {0, 1, static_cast<int>(seed % 2)}, .segment = 8192, .survive = true}, seed);
    bool died = false;
    const std::string failure = cluster.run([&](Rank& rank) {
      const Mutex mutex = rank.world().mutex("mutex");
      Pool(rank.world()).for_each(12, [&](std::size_t i) {
        const bool shares = i % 2 == 1;
        shares ? mutex.lock_shared() : mutex.lock();
        if (i == seed % 12 && !std::exchange(died, true)) cluster.kill_now(rank);
        shares ? mutex.unlock_shared() : mutex.unlock();
      });
    });
    ASSERT_EQ(failure, "") << "seed " << seed;
  }
}

}  // namespace
}  // namespace plenum::test
