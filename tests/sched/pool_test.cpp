// The Pool API, on every rank of a healthy job.

#include "support/ranks.hpp"

#include <plenum/sched.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <cmath>
#include <future>
#include <limits>
#include <mutex>
#include <numeric>
#include <string>
#include <thread>

namespace plenum {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class Body>
void with_world(const Body& body) {
  test::on_compute_ranks([&](Runtime& runtime) { body(runtime.world()); });
}

std::vector<int> contents(const Array<int>& array) {
  std::vector<int> values(array.shape());
  array.get({0, values.size()}, values);
  return values;
}

std::size_t itself(std::size_t i) { return i; }

TEST(Pool, NeitherItNorItsRuntimeSpringsTheProgramsFloatingPointTraps) {
  constexpr int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW;
  if (feenableexcept(traps) < 0) GTEST_SKIP() << "this processor has no floating-point traps";
  with_world([](const Group& world) {
    const auto greatest = world.array<double>("greatest", 1);
    for (const char* options : {"", "duplicates=true", "policy=factoring,overlap=true"}) {
      const auto task = [&](std::size_t i) {
        greatest.accumulate(0, i == 7 ? std::numeric_limits<double>::quiet_NaN() : 1.0, Op::max);
        return i;
      };
      EXPECT_EQ(Pool(world, options).reduce(1000, std::size_t{0}, task, std::plus()), 499'500);
    }
    EXPECT_TRUE(std::isnan(greatest.get(0)));
  });
  EXPECT_EQ(fedisableexcept(traps), traps);
}

TEST(Pool, EveryPolicyRunsEachTaskOnceForAnyNumberOfTasks) {
  with_world([](const Group& world) {
    for (const char* options : {"policy=static", "policy=self", "policy=guided", "policy=factoring", "min_chunk=7",
                                "duplicates=true", "overlap=true", ""}) {
      Pool pool(world, options);
      for (const std::size_t n : {0, 1, 3, 300}) {
        const auto counts = world.array<int>("counts", 300);
        const auto squares = pool.map(n, [&](std::size_t i) {
          counts.accumulate(i, 1);
          return i * i;
        });
        std::vector<int> expected(300);
        std::fill_n(expected.begin(), n, 1);
        EXPECT_EQ(contents(counts), expected) << options;
        EXPECT_EQ(squares.size(), n);
        for (std::size_t i = 0; i < squares.size(); ++i) EXPECT_EQ(squares[i], i * i);
        EXPECT_EQ(pool.stats().tasks, n);
      }
    }
  });
}

TEST(Pool, ReduceKeepsOrderAndBitsWhateverThePolicyOrWorkers) {
  with_world([](const Group& world) {
    const auto term = [](std::size_t i) { return (i % 2 == 0 ? 1e8F : -1e8F) / static_cast<float>(i + 1); };
    const float alone = Pool(world.split(std::to_string(world.rank()))).reduce(100'003, 0.0F, term, std::plus());
    for (const char* options : {"policy=static", "policy=guided", "policy=self min_chunk=777", ""}) {
      EXPECT_EQ(Pool(world, options).reduce(100'003, 0.0F, term, std::plus()), alone) << options;
    }
    Pool pool(world, "policy=self");
    const auto letter = [](std::size_t i) { return std::string(1, static_cast<char>('a' + i)); };
    EXPECT_EQ(pool.reduce(26, std::string(), letter, std::plus()), "abcdefghijklmnopqrstuvwxyz");
    EXPECT_EQ(pool.reduce(0, 1.0, term, std::multiplies()), 1.0);
  });
}

TEST(Pool, ReducesValuesThatOutgrowTheBrokersBudget) {
  with_world([](const Group& world) {
    using Histogram = std::vector<int>;
    const auto bin = [](std::size_t i) {
      Histogram one(50'000);
      one[i % 50] = 1;
      return one;
    };
    const auto add = [](Histogram sum, const Histogram& more) {
      sum.resize(more.size());
      std::ranges::transform(sum, more, sum.begin(), std::plus());
      return sum;
    };
    const Histogram total = Pool(world, "policy=self").reduce(100, Histogram(), bin, add);
    EXPECT_EQ(std::count(total.begin(), total.begin() + 50, 2), 50);
  });
}

TEST(Pool, MapsBoolsSerialisedResultsAndOneOfAHundredMegabytes) {
  with_world([](const Group& world) {
    Pool pool(world);
    EXPECT_EQ(pool.map(3, [](std::size_t i) { return i == 1; }), (std::vector{false, true, false}));
    const auto length = [](std::size_t i) { return i == 2 ? 100'000'000 : i; };
    const auto texts = pool.map(5, [&](std::size_t i) { return std::string(length(i), static_cast<char>('a' + i)); });
    for (std::size_t i = 0; i < 5; ++i) {
      EXPECT_EQ(texts.at(i).size(), length(i));
      EXPECT_EQ(texts.at(i).find_first_not_of(static_cast<char>('a' + i)), std::string::npos);
    }
  });
}

TEST(Pool, ExploresSerialisedItemsAndDropsThoseOfAFailedTask) {
  with_world([](const Group& world) {
    Pool pool(world);
    const auto by_length = world.array<int>("by_length", 9);
    const auto grow = [&](const std::string& word, Frontier<std::string>& frontier) {
      by_length.accumulate(word.size(), 1);
      if (word.size() == 8) return;
      frontier.push(word + "0");
      frontier.push(word + "1");
      if (word == "11") throw std::runtime_error("pruned");
    };
    EXPECT_THROW(pool.explore(std::vector<std::string>{"0", "1"}, grow), TasksFailed);
    EXPECT_EQ(contents(by_length), (std::vector{0, 2, 3, 6, 12, 24, 48, 96, 192}));
    EXPECT_EQ(pool.stats().tasks, 384);
    pool.explore(std::vector<int>(), [](int, auto&) { ADD_FAILURE(); });
    pool.explore({100}, [](int left, auto& frontier) { left > 1 ? frontier.push(left - 1) : void(); });
    EXPECT_EQ(pool.stats().tasks, 100);
  });
}

TEST(Pool, ATaskReadsItsOwnWritesAndARunThoseOfTheLast) {
  with_world([](const Group& world) {
    Pool pool(world);
    const auto a = world.array<int>("a", 1000), b = world.array<int>("b", 1000);
    pool.for_each(1000, [&](std::size_t i) {
      a.put(i, 20);
      a.accumulate(i, 1);
      b.put(i, a.get(i));
    });
    EXPECT_EQ(pool.reduce(
                  1000, 0, [&](std::size_t i) { return a.get(i) + b.get(999 - i); }, std::plus()),
              42'000);
  });
}

TEST(Pool, ATaskReadsBackItsInterleavedWritesToManyArrays) {
  with_world([](const Group& world) {
    constexpr int count = 40;
    constexpr int tasks = 30;
    std::vector<Array<int>> arrays;
    arrays.reserve(count);
    for (int k = 0; k < count; ++k) arrays.push_back(world.array<int>(std::to_string(k), tasks));
    const auto wrong_reads = [&](std::size_t task) {
      int wrong = 0;
      for (int k = 0; k < count; ++k) arrays[k].put(task, k);
      for (int round = 1; round <= 3; ++round) {
        for (int k = count; k-- > 0;) {
          arrays[k].accumulate(task, 100);
          if (k % round == 0) wrong += arrays[k].get(task) != k + 100 * round;
        }
      }
      return wrong;
    };
    EXPECT_EQ(Pool(world).reduce(tasks, 0, wrong_reads, std::plus()), 0);
    for (int k = 0; k < count; ++k) EXPECT_EQ(contents(arrays[k]), std::vector(tasks, k + 300));
  });
}

TEST(Pool, AThrowingTaskFailsAloneAndTheNextThousandRunsAreRight) {
  with_world([](const Group& world) {
    Pool pool(world);
    const auto counts = world.array<int>("counts", 2);
    const auto task = [&](std::size_t i) {
      counts.accumulate(i % 50 == 7 ? 1 : 0, 1);
      if (i == 7) throw std::runtime_error("unlucky");
      if (i == 57) throw 57;
      return std::to_string(i);
    };
    EXPECT_THAT([&] { pool.for_each(100, task); },
                ThrowsMessage<TasksFailed>(HasSubstr("2 tasks failed: task 7: unlucky; task 57: it threw")));
    const Partial<std::string> partial = pool.try_map(100, task);
    for (std::size_t i = 0; i < 100; ++i)
      EXPECT_EQ(partial.values.at(i).value_or(""), i % 50 == 7 ? "" : std::to_string(i));
    EXPECT_EQ(partial.failures.at(1).task, 57);
    EXPECT_THROW(pool.reduce(100, std::string(), task, std::plus()), TasksFailed);
    EXPECT_EQ(contents(counts), (std::vector{3 * 98, 0}));
    for (std::size_t run = 0; run < 1000; ++run) {
      const std::size_t n = run % 7;
      EXPECT_EQ(pool.reduce(
                    n, std::size_t{0}, [&](std::size_t) { return run; }, std::plus()),
                n * run);
    }
  });
}

TEST(Pool, ATaskRunsOnceHoweverLongItTakes) {
  with_world([](const Group& world) {
    int mine = 0;
    Pool(world).for_each(20, [&](std::size_t i) {
      std::this_thread::sleep_for(i == 19 ? 100ms : 1ms);
      ++mine;
    });
    EXPECT_EQ(world.allreduce(mine), 20);
  });
}

TEST(Pool, IdleWorkersTakeOverFromOneThatIsStuckAmongQuickTasks) {
  with_world([](const Group& world) {
    if (world.size() == 1) return;
    constexpr int tasks = 20'000;
    const auto others = world.variable<int>("others");
    Pool(world).for_each(tasks, [&](std::size_t i) {
      if (i != 500) return void(others.fetch_add(1));
      for (int done = others.load(); done < tasks - 1;) done = others.wait(done);
    });
    EXPECT_EQ(others.load(), tasks - 1);
  });
}

TEST(Pool, ARunSeesAllEarlierWritesAndSpoilsNoEarlierRead) {
  with_world([](const Group& world) {
    const auto array = world.array<int>("array", 1 << 16);
    Pool pool(world);
    for (int step = 1; step <= 20; ++step) {
      array.fill(array.local_range(), step);
      const auto sample = [&](std::size_t i) { return array.get(i << 10); };
      EXPECT_EQ(pool.reduce(64, 0, sample, std::plus()), 64 * step);
      EXPECT_THAT(contents(array), Each(step));
      pool.for_each(64, [&](std::size_t i) { array.put(i << 10, -1); });
    }
  });
}

TEST(Pool, AtomicsAndViewsFollowATasksOwnWrites) {
  with_world([](const Group& world) {
    const auto array = world.array<int>("array", 64);
    const auto olds = Pool(world).map(64, [&](std::size_t i) {
      const auto view = array.update({0, 64});
      view(i) = 5;
      const int old = array.fetch_add(i, 1);
      view(i) *= 2;
      return old;
    });
    EXPECT_THAT(olds, Each(5));
    EXPECT_THAT(contents(array), Each(12));
  });
}

TEST(Pool, OverlappingRunsWaitForNoStragglerWhoStillGetsEveryResult) {
  with_world([](const Group& world) {
    Pool pool(world, "overlap=true");
    const auto released = world.variable<bool>("released");
    if (world.size() > 1 && world.leads()) released.wait(false);
    for (std::size_t n = 1; n <= 20; ++n) EXPECT_EQ(pool.map(n, itself).back(), n - 1);
    released.store(true);
  });
}

TEST(Pool, ACopyOvertakesAStuckTaskWhoseEffectsAndFailureThenDoNotCount) {
  with_world([](const Group& world) {
    if (world.size() == 1) return;
    Pool pool(world, "duplicates=true");
    const auto counts = world.array<int>("counts", 200);
    const auto starts = world.variable<int>("starts");
    const auto released = world.variable<bool>("released");
    pool.for_each(200, [&](std::size_t i) {
      counts.accumulate(i, 1);
      if (i != 100 || starts.fetch_add(1) > 0) return;
      released.wait(false);
      throw std::runtime_error("superseded");
    });
    released.store(true);
    world.barrier();
    EXPECT_THAT(contents(counts), Each(1));
    EXPECT_GT(pool.stats().duplicates, 0);
  });
}

TEST(Pool, SubgroupsRunTheirOwnPoolsBetweenTheWorlds) {
  with_world([](const Group& world) {
    const std::size_t n = 100 + world.rank() % 2;
    Pool whole(world), half(world.split(world.rank() % 2 == 0 ? "even" : "odd"));
    for (int round = 0; round < 10; ++round) {
      EXPECT_EQ(half.reduce(n, std::size_t{0}, itself, std::plus()), n * (n - 1) / 2);
      EXPECT_EQ(whole.map(10, itself).size(), 10);
    }
  });
}

TEST(Pool, BoundTasksRunInTheirPlaceAndWaitThereWhileOthersGoAhead) {
  with_world([](const Group& world) {
    Pool pool(world);
    const auto where = [&](std::size_t) { return world.rank(); };
    const int ranks = world.size();
    const auto cyclic =
        pool.bind([&](std::size_t i) { return Place::rank(static_cast<int>(i) % ranks); }).map(999, where);
    for (std::size_t i = 0; i < cyclic.size(); ++i) EXPECT_EQ(cyclic[i], i % ranks);

    const int node_leader = world.split(Locality::node).broadcast(world.rank());
    const int wanted = world.broadcast(node_leader, ranks - 1);
    const auto beside_last = [&](std::size_t) { return Place::node_of(ranks - 1); };
    EXPECT_THAT(pool.bind(beside_last).map(50, [&](std::size_t) { return node_leader; }), Each(wanted));

    const auto went_ahead = world.variable<bool>("went_ahead");
    if (ranks > 1 && world.leads()) went_ahead.wait(false);
    const auto first_on_leader = [](std::size_t i) { return i == 0 ? Place::rank(0) : Place::anywhere(); };
    const auto placed = Pool(world, "overlap=true").bind(first_on_leader).map(2, [&](std::size_t) {
      went_ahead.store(true);
      return world.rank();
    });
    EXPECT_EQ(placed.at(0), 0);
  });
}

TEST(Pool, ATaskBoundToNowhereFailsAlone) {
  with_world([](const Group& world) {
    const std::vector places{Place::node(0), Place::rank(99), Place::node(-1), Place::anywhere()};
    const auto partial = Pool(world).bind([&](std::size_t i) { return places[i]; }).try_map(4, itself);
    EXPECT_EQ(partial.values, (std::vector<std::optional<std::size_t>>{0, {}, {}, 3}));
    EXPECT_EQ(partial.failures.at(0).reason, "it is bound to rank 99, where the pool has no worker");
  });
}

TEST(Pool, ReportsProgressAndOutlivesACallbackThatThrows) {
  with_world([](const Group& world) {
    Pool pool(world);
    std::vector<std::size_t> seen;
    if (world.leads())
      pool.on_progress([&](std::size_t done, std::size_t total) { seen.push_back(100 * done / total); });
    const auto on_leader = [](std::size_t) { return Place::rank(0); };
    pool.bind(on_leader).for_each(30, [](std::size_t) { std::this_thread::sleep_for(5ms); });
    if (world.leads()) {
      EXPECT_TRUE(std::ranges::is_sorted(seen));
      EXPECT_LT(seen.front(), 100);
      EXPECT_EQ(seen.back(), 100);
      pool.on_progress([](std::size_t, std::size_t) { throw std::logic_error("cancelled"); });
      EXPECT_THROW(pool.map(1000, itself), std::logic_error);
      pool.on_progress({});
    } else {
      EXPECT_EQ(pool.map(1000, itself).at(999), 999);
    }
    EXPECT_EQ(pool.map(5, itself).size(), 5);
  });
}

TEST(Pool, ATaskThatOutlastsItsTimeoutFailsAlone) {
  with_world([](const Group& world) {
    const auto starts = world.variable<int>("starts");
    const auto partial = Pool(world, "task_timeout=1s policy=static").try_map(20, [&](std::size_t i) {
      starts.fetch_add(1);
      if (i == 13) std::this_thread::sleep_for(1600ms);
      return i;
    });
    EXPECT_EQ(partial.failures.size(), 1);
    EXPECT_FALSE(partial.values.at(13));
    EXPECT_EQ(starts.load(), 20);
    EXPECT_THAT(partial.failures.at(0).reason, HasSubstr("task_timeout"));
  });
}

TEST(Pool, ATaskFailsWhereItsHeldWritesWouldLoseAnUpdate) {
  with_world([](const Group& world) {
    const auto array = world.array<int>("array", 5);
    const Mutex mutex = world.mutex("mutex");
    const auto partial = Pool(world).try_map(5, [&](std::size_t i) {
      const auto view = array.update({i, i + 1});
      if (i == 0) {
        const auto wider = array.read({0, 2});
        view(0) = wider(0) + 1;
      }
      if (i == 1) view(i) = 7;  // before the lock, which is no fault
      const std::scoped_lock lock(mutex);
      if (i == 2) view(i) += 1;
      if (i == 3) std::async(std::launch::async, [&] { array.put(i, 1); }).get();
      return i;
    });
    ASSERT_EQ(partial.failures.size(), 3);
    EXPECT_THAT(partial.failures[0].reason, HasSubstr("first open one that covers both"));
    EXPECT_THAT(partial.failures[1].reason, HasSubstr("under a mutex"));
    EXPECT_THAT(partial.failures[2].reason, HasSubstr("a mutex cannot guard"));
    EXPECT_THAT(contents(array), testing::ElementsAre(0, 7, 0, 0, 0));
  });
}

TEST(Pool, RefusesMisuse) {
  with_world([](const Group& world) {
    EXPECT_THAT([&] { Pool(world, "policy=fastest"); }, ThrowsMessage<UsageError>(HasSubstr("'fastest'")));
    Pool pool(world);
    EXPECT_THAT([&] { pool.for_each(-1, itself); }, ThrowsMessage<UsageError>(HasSubstr("negative")));

    const auto array = world.array<int>("array", 1);
    const Mutex mutex = world.mutex("mutex");
    const auto refusals = pool.map(3, [&](std::size_t i) {
      try {
        if (i == 0) world.barrier();
        if (i == 1) Pool(world).for_each(1, itself);
        const std::scoped_lock lock(mutex);
        if (i == 2) array.put(0, 1);
      } catch (const UsageError& error) {
        return std::string(error.what());
      }
      return std::string();
    });
    EXPECT_THAT(refusals, Each(HasSubstr("task")));

    for (const char* options : {"", "overlap=true"}) {
      const auto view = array.write({0, 1});
      EXPECT_THAT([&] { Pool(world, options).for_each(1, itself); },
                  ThrowsMessage<UsageError>(HasSubstr("writable view")));
    }

    if (world.size() == 1) return;
    EXPECT_THAT([&] { world.leads() ? pool.for_each(1, itself) : world.barrier(); },
                ThrowsMessage<UsageError>(HasSubstr("rank 1 called barrier()")));
    // With overlap, the binding holds the run open until two ranks that disagree have come.
    for (Pool either :
         {pool, Pool(world, "overlap=true").bind([](std::size_t i) { return Place::rank(static_cast<int>(i % 2)); })}) {
      EXPECT_THAT([&] { either.for_each(world.rank() == 1 ? 11 : 10, itself); },
                  ThrowsMessage<UsageError>(HasSubstr("for_each with 11 tasks")));
    }
    EXPECT_EQ(pool.map(5, itself).size(), 5);
  });
}

static_assert(detail::holds_result<double, int>() && detail::holds_result<long, short>());
static_assert(!detail::holds_result<int, double>() && !detail::holds_result<float, double>());
static_assert(!detail::holds_result<int, std::size_t>() && !detail::holds_result<float, long>());

TEST(Pool, StreamsEachResultOnceToTheFirstMember) {
  with_world([](const Group& world) {
    constexpr std::size_t n = 400, bytes = 200'000;  // more than may wait for the sink
    std::vector<int> got(n);
    const auto task = [](std::size_t i) { return i == 7 ? throw Error("seven") : std::string(bytes + i, 'x'); };
    EXPECT_THROW(
        Pool(world).stream(n, task,
                           [&](std::size_t i, const std::string& text) { got[i] += text.size() == bytes + i ? 1 : 9; }),
        TasksFailed);
    std::vector<int> expected(n, world.leads() ? 1 : 0);
    expected[7] = 0;
    EXPECT_EQ(got, expected);
  });
}

TEST(Pool, TheNextMemberGoesOnFromWhereASinkThrew) {
  with_world([](const Group& world) {
    if (world.size() == 1) return;
    std::vector<int> got(1000);
    int count = 0;
    const auto sink = [&](std::size_t i, std::size_t) {
      if (world.leads() && ++count == 300) throw std::length_error("full");
      ++got[i];
    };
    if (world.leads()) {
      EXPECT_THROW(Pool(world).stream(got.size(), itself, sink), std::length_error);
    } else {
      Pool(world).stream(got.size(), itself, sink);
    }
    world.allreduce(std::span(got));
    EXPECT_THAT(got, Each(1));
  });
}

}  // namespace
}  // namespace plenum
