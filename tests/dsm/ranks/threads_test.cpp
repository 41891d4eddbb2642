// Several threads in each rank.
#include "dsm/ranks/fixture.hpp"

#include <plenum/sched.hpp>

#include <malloc.h>

#include <atomic>
#include <latch>
#include <mutex>
#include <numeric>
#include <shared_mutex>
#include <thread>

// Null without a sanitizer.
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();  // NOLINT(bugprone-reserved-identifier)

namespace plenum::test {
namespace {

using testing::Each;
using testing::HasSubstr;

constexpr int threads = 4;

/// Calls body(thread) on that many threads, of which the caller is the first.
void in_threads(int count, const std::function<void(int)>& body) {
  std::latch start(count);
  std::vector<std::jthread> others;
  for (int thread = 1; thread < count; ++thread) {
    others.emplace_back([&, thread] {
      start.arrive_and_wait();
      body(thread);
    });
  }
  start.arrive_and_wait();
  body(0);
}

std::vector<long> all_of(const Array<long>& array) {
  std::vector<long> values(array.shape());
  array.get({0, array.shape()}, values);
  return values;
}

TEST(Threads, ReadWhatOthersWroteInEveryWay) {
  on_world([](Runtime&, const Group& world) {
    constexpr std::size_t piece = 300;  // so that threads and ranks share blocks
    const std::size_t everyone = world.size() * threads;
    const auto array = world.array<long>("array", everyone * piece, {.block = 512});
    for (long round = 1; round <= 6; ++round) {
      in_threads(threads, [&](int thread) {
        const std::size_t begin = (world.rank() * threads + thread + round * 5) % everyone * piece;
        std::vector<long> values(piece);
        std::iota(values.begin(), values.end(), round * 100'000 + begin);
        if (thread == 0) {
          array.put({begin, begin + piece}, values);
        } else if (thread == 1) {
          for (std::size_t k = 0; k < piece; ++k) array.put(begin + k, values[k]);
        } else {
          const auto view = array.update({begin, begin + piece});
          std::ranges::copy(values, view.data());
        }
      });
      world.barrier();
      std::vector<long> expected(array.shape());
      std::iota(expected.begin(), expected.end(), round * 100'000);
      in_threads(threads, [&](int thread) {
        std::vector<long> seen(array.shape());
        std::vector<std::size_t> indices(array.shape());
        std::iota(indices.begin(), indices.end(), 0);
        if (const long way = (thread + round) % 4; way == 0) {
          seen = all_of(array);
        } else if (way == 1) {
          for (const std::size_t i : indices) seen[i * 7919 % seen.size()] = array.get(i * 7919 % seen.size());
        } else if (way == 2) {
          array.gather(indices, seen);
        } else {
          const auto view = array.read({0, array.shape()});
          std::copy_n(view.data(), seen.size(), seen.begin());
        }
        EXPECT_EQ(seen, expected);
      });
      world.barrier();
    }
  });
}

TEST(Threads, DoEverythingAtOnce) {
  on_world([](Runtime& runtime, const Group& world) {
    constexpr long rounds = 16, width = 2000, piece = 100;
    const long everyone = long{world.size()} * threads, turns = everyone * rounds;
    const Layout<1> spread{.block = 64, .home = Home::cyclic};
    const auto constants = world.array<long>("constants", width, spread);
    const auto sums = world.array<long>("sums", width, spread);
    const auto drawn = world.array<long>("drawn", turns, spread);
    const auto guarded = world.array<long>("guarded", width, spread);
    const auto pieces = world.array<long>("pieces", everyone * piece, spread);
    const auto array_tickets = world.array<long>("array_tickets", 1);
    const auto tickets = world.variable<long>("tickets");
    const auto log = world.variable<std::vector<long>>("log");
    const Mutex mutex = world.mutex("mutex");
    for (std::size_t i = constants.local_range().begin; i < constants.local_range().end; ++i)
      constants.put(i, static_cast<long>(3 * i));
    world.barrier();

    in_threads(threads, [&](int thread) {
      const long me = long{world.rank()} * threads + thread;
      const std::vector<long> ones(width, 1);
      for (long round = 0; round < rounds; ++round) {
        const long i = (me * 131 + round * 67) % width;
        const Array<long> copy = round % 2 == 0 ? constants : runtime.open_array<long>("constants");
        EXPECT_EQ(copy.get(i), 3 * i);
        sums.accumulate({0, width}, ones);
        sums.accumulate(round, me);
        drawn.accumulate(Variable<long>(tickets).fetch_add(1), 1);
        drawn.accumulate(array_tickets.fetch_add(0, 1), 1000);
        {
          const std::scoped_lock lock(mutex);
          for (const long end : {0L, width - 1}) guarded.put(end, guarded.get(end) + 1);
        }
        {
          const std::shared_lock lock(mutex);
          EXPECT_EQ(guarded.get(0), guarded.get(width - 1));
        }
        const auto mine = pieces.update({me * piece, (me + 1) * piece});
        for (long k = 0; k < piece; ++k) mine.data()[k] += 1;
        if (round % 8 == thread) runtime.release();
        if (round % 8 == thread + 4) runtime.acquire();
      }
      log.update([&](std::vector<long>& list) { list.push_back(me); });
    });
    world.barrier();

    std::vector<long> expected(width, turns);
    std::fill_n(expected.begin(), rounds, turns + everyone * (everyone - 1) / 2);
    EXPECT_EQ(all_of(sums), expected);
    EXPECT_THAT(all_of(drawn), Each(1001));
    EXPECT_THAT(all_of(pieces), Each(rounds));
    EXPECT_EQ(guarded.get(0), turns);
    EXPECT_EQ(guarded.get(width - 1), turns);
    std::vector<long> finished = log.load(), all(everyone);
    std::ranges::sort(finished);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_EQ(finished, all);
  });
}

TEST(Threads, OpenAndDropAnotherGroupsObjects) {
  on_world([](Runtime& runtime, const Group& world) {
    constexpr long rounds = 10;
    const Group half = world.split(world.rank() % 2 == 0 ? "even" : "odd");
    const auto array = half.array<long>("array", 1000);
    const auto count = half.variable<long>("count");
    world.barrier();
    const std::string other = world.rank() % 2 == 0 ? "odd/" : "even/";
    in_threads(threads, [&](int) {
      for (long round = 0; round < rounds; ++round) {
        runtime.open_array<long>(other + "array").accumulate(999, 1);
        runtime.open_variable<long>(other + "count").fetch_add(1);
      }
    });
    world.barrier();
    EXPECT_EQ(array.get(999), rounds * threads * (world.size() - half.size()));
    EXPECT_EQ(count.load(), array.get(999));
    world.barrier();
  });
}

TEST(Threads, AReleasePublishesWhatAnotherThreadWroteBeforeIt) {
  on_world([](Runtime&, const Group& world) {
    const auto array = world.array<long>("array", 4000);
    const auto turn = world.variable<long>("turn");
    for (long round = world.rank(); round < 3L * world.size(); round += world.size()) {
      for (long seen = turn.load(); seen != round;) seen = turn.wait(seen);
      std::latch written(1), published(1);
      const std::jthread writer([&] {
        EXPECT_THAT(all_of(array), Each(round));
        for (std::size_t i = 0; i < array.shape(); ++i) array.put(i, round + 1);
        written.count_down();
        published.wait();
      });
      written.wait();
      turn.store(round + 1);
      published.count_down();
    }
    world.barrier();
  });
}

// None of rank 0's three waits can end before its fourth thread has done all its work.
TEST(Threads, AWaitHoldsUpNoOtherThread) {
  on_world([](Runtime& runtime, const Group& world) {
    const auto array = world.array<long>("array", 4000);
    const auto done = world.variable<int>("done");
    const Mutex held = world.mutex("held"), unheld = world.mutex("unheld");
    if (world.rank() == 1) held.lock();
    world.barrier();
    if (!world.leads()) {
      done.wait(0);
      if (world.rank() == 1) held.unlock();
      return world.barrier();
    }
    in_threads(threads, [&](int thread) {
      if (thread == 0) return world.barrier();
      if (thread == 1) {
        EXPECT_EQ(done.wait(0), 1);
      } else if (thread == 2) {
        const std::scoped_lock lock(held);
        EXPECT_EQ(done.load(), 1);
      } else {
        for (long round = 0; round < 60; ++round) {
          const std::scoped_lock lock(unheld);
          EXPECT_EQ(array.fetch_add(3999, 1), round);
          EXPECT_EQ(array.get(3999), round + 1);
          EXPECT_EQ(done.load(), 0);
          runtime.release();
        }
        done.store(1);
      }
    });
  });
}

TEST(Threads, AMutexExcludesOtherThreadsAndRefusesItsHolder) {
  on_world([](Runtime&, const Group& world) {
    const Mutex mutex = world.mutex("mutex");
    long plain = 0;
    in_threads(threads, [&](int) {
      {
        const std::scoped_lock lock(mutex);
        ++plain;
        expect_error([&] { mutex.lock(); }, world, {"mutex", "not recursive"});
        expect_error([&] { mutex.try_lock_shared(); }, world, {"mutex", "not recursive"});
        std::jthread([&] { EXPECT_FALSE(mutex.try_lock()); }).join();
      }
      const std::shared_lock lock(mutex);
      expect_error([&] { mutex.lock_shared(); }, world, {"mutex", "not recursive"});
    });
    EXPECT_EQ(plain, threads);
    world.barrier();

    std::latch all_hold_it(threads);
    in_threads(threads, [&](int) {
      const std::shared_lock lock(mutex);
      all_hold_it.arrive_and_wait();
    });
    world.barrier();
  });
}

// The call that comes first cannot end, since the other ranks wait to hear of the refusal.
TEST(Threads, TwoCollectiveCallsAtOnceAreRefused) {
  on_world([](Runtime&, const Group& world) {
    Pool pool(world);
    const std::vector<std::function<void()>> calls{[&] { world.barrier(); },
                                                   [&] { EXPECT_EQ(world.allreduce(1), world.size()); },
                                                   [&] { EXPECT_EQ(world.broadcast(world.rank() + 7), 7); },
                                                   [&] { EXPECT_EQ(world.array<int>("array", 10).get(9), 0); },
                                                   [&] { EXPECT_EQ(world.variable<int>("variable", 3).load(), 3); },
                                                   [&] { world.mutex("mutex"); },
                                                   [&] { EXPECT_EQ(world.survivors().size(), world.size()); },
                                                   [&] {
                                                     EXPECT_EQ(pool.reduce(
                                                                   100, 0, [](std::size_t) { return 1; }, std::plus()),
                                                               100);
                                                   }};
    for (const auto& call : calls) {
      const auto refusals = world.variable<int>("refusals");
      if (world.leads()) {
        in_threads(2, [&](int) {
          try {
            call();
          } catch (const UsageError& error) {
            EXPECT_THAT(error.what(), HasSubstr("another thread"));
            refusals.fetch_add(1);
          }
        });
      } else {
        refusals.wait(0);
        call();
      }
      EXPECT_EQ(refusals.load(), 1);
    }
  });
}

TEST(Threads, NoneMakesACollectiveCallDuringATask) {
  on_world([](Runtime&, const Group& world) {
    Pool pool(world), second(world);
    pool.for_each(8, [&](std::size_t) {
      std::jthread([&] {
        expect_error([&] { world.barrier(); }, world, {"collective", "task"});
        expect_error([&] { second.for_each(1, [](std::size_t) {}); }, world, {"collective", "task"});
      }).join();
    });
  });
}

TEST(Threads, TheirWritesBelongToTheRanksTask) {
  on_world([](Runtime&, const Group& world) {
    constexpr std::size_t tasks = 24, piece = 50, row = threads * piece;
    const auto rows = world.array<long>("rows", tasks * row);
    const auto total = world.array<long>("total", 1);
    const auto outcome = Pool(world).try_map(tasks, [&](std::size_t task) {
      in_threads(threads, [&](int thread) {
        const std::size_t begin = task * row + thread * piece;
        if (const std::size_t way = (task + thread) % 4; way == 0) {
          rows.fill({begin, begin + piece}, 5);
        } else if (way == 1) {
          for (std::size_t k = 0; k < piece; ++k) rows.put(begin + k, 5);
        } else if (way == 2) {
          rows.accumulate({begin, begin + piece}, std::vector<long>(piece, 5));
        } else {
          const auto view = rows.update({begin, begin + piece});
          std::fill_n(view.data(), piece, 5);
        }
        total.accumulate(0, 1);
      });
      in_threads(threads, [&](int) {
        for (std::size_t k = 0; k < row; k += piece / 2) EXPECT_EQ(rows.get(task * row + k), 5);
      });
      if (task % 3 == 1) throw std::domain_error("it leaves nothing");
      return 0;
    });
    EXPECT_EQ(outcome.failures.size(), tasks / 3);
    EXPECT_EQ(total.get(0), threads * (tasks - tasks / 3));
    std::vector<long> expected;
    for (std::size_t task = 0; task < tasks; ++task) expected.insert(expected.end(), row, task % 3 == 1 ? 0 : 5);
    EXPECT_EQ(all_of(rows), expected);
  });
}

TEST(Threads, AllOfATasksThreadsPushItems) {
  on_world([](Runtime&, const Group& world) {
    constexpr int each = 200;
    const auto visits = world.array<long>("visits", threads * each);
    Pool(world).explore({-1, -1, -1}, [&](int item, Frontier<int>& frontier) {
      if (item >= 0) return visits.accumulate(item, 1);
      in_threads(threads, [&](int thread) {
        for (int k = 0; k < each; ++k) frontier.push(thread * each + k);
      });
    });
    EXPECT_THAT(all_of(visits), Each(3));
  });
}

std::ptrdiff_t heap_in_use() {
  if (__sanitizer_get_current_allocated_bytes != nullptr)
    return static_cast<std::ptrdiff_t>(__sanitizer_get_current_allocated_bytes());
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();
#endif
  return static_cast<std::ptrdiff_t>(heap.uordblks + heap.hblkhd);
}

TEST(Threads, ThoseThatEndLeaveNoMemoryBehind) {
  on_world([](Runtime&, const Group& world) {
    const auto array = world.array<long>("array", 4000), sums = world.array<long>("sums", 4000);
    const auto text = world.variable<std::string>("text", std::string(500, 'x'));
    const auto come_and_go = [&](int count) {
      for (int started = 0; started < count; started += threads) {
        in_threads(threads + 1, [&](int thread) {
          if (thread == 1) array.put(array.local_range().begin, started);
          if (thread == 2) sums.accumulate(3999, 1);
          if (thread == 3) static_cast<void>(array.get(3999));
          if (thread == 4) static_cast<void>(text.load());
        });
      }
      world.barrier();
      return heap_in_use();
    };
    // MPI's pools grow now and then, and malloc's caches fill by a few KiB. But a leak shows in every batch, with 32
    // bytes or more for each thread of a kind.
    constexpr int batch = 1000;
    std::array<std::ptrdiff_t, 5> growth{};
    std::ptrdiff_t before = come_and_go(threads);
    for (std::ptrdiff_t& bytes : growth) before += bytes = come_and_go(batch) - before;
    std::ranges::sort(growth);
    EXPECT_LT(growth[1], batch / threads * 32) << testing::PrintToString(growth);
    EXPECT_EQ(sums.get(3999), (1 + 5 * batch / threads) * world.size());
  });
}

// It runs with --funneled, where server threads would have to call MPI.
TEST(Funneled, ServerThreadsInSeveralDomainsAreRefused) {
  EXPECT_THAT([] { on_world([](Runtime&, const Group&) {}); },
              testing::ThrowsMessage<UsageError>(HasSubstr("MPI_THREAD_MULTIPLE")));
}

}  // namespace
}  // namespace plenum::test
