// Random programs on the simulated cluster, which is stopped, and started again in another shape.

#include "resume/launch.hpp"
#include "sched/settings.hpp"

#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <boost/serialization/string.hpp>

#include <set>

namespace plenum::test {
namespace {

/// Rounds of runs of every kind, each of which depends on all before it.
class Program {
 public:
  explicit Program(std::uint64_t seed) : seed_(seed) {
    Random random(seed);
    rounds_ = random.between(1, 4);
    has_checkpoint_ = random.one_in(2);
    layout_ = {.block = {random.one_in(2) ? 0U : 2U, 0},
               .home = std::array{Home::blocked, Home::cyclic, Home::tiled}[random.below(3)]};
    if (layout_.home == Home::tiled) layout_.block = {};
    options_ =
        fmt::format("resumable=true policy={} duplicates={}", random.one_in(2) ? "self" : "guided", random.one_in(4));
  }

  /// Sets `result` on every rank that ends.
  void run(Rank& rank, std::string& result, std::uint64_t& executions) const {
    const Group world = rank.world();
    const Objects objects{world.array<std::uint32_t, 2>("sums", {side, side}, layout_),
                          world.array<std::uint32_t>("tickets", side * 4 * rounds_ + 1),
                          world.variable<std::uint32_t>("best", 1000),
                          world.split(fmt::format("half{}", world.rank() % 2)), executions};
    const auto round = world.variable<std::uint32_t>("round");
    const auto digest = world.variable<std::string>("digest");
    std::string text = run_one(world, objects, rounds_, 0, 1);
    std::optional<Checkpoint> checkpoint;
    if (has_checkpoint_) {
      checkpoint.emplace(world, std::vector<Dataset>{{"a/sums", objects.sums},
                                                     {"tickets", objects.tickets},
                                                     {"best", objects.best},
                                                     {"round", round},
                                                     {"digest", digest}});
      if (checkpoint->restored()) text = digest.load();
    }
    for (std::uint32_t number = round.load(); number < rounds_; ++number) {
      for (std::uint32_t k = 0; k < 2; ++k) text += run_one(world, objects, number, k, detail::hash(text) % 100);
      if (!checkpoint) continue;
      if (world.leads()) {
        round.store(number + 1);
        digest.store(text);
      }
      checkpoint->offer();
    }
    world.survivors();
    std::vector<std::uint32_t> sums(side * side), tickets(objects.tickets.shape());
    objects.sums.get({{0, side}, {0, side}}, sums);
    objects.tickets.get({0, tickets.size()}, tickets);
    const std::uint32_t counter = std::exchange(tickets.back(), 0);
    std::erase(tickets, 0);
    const std::set<std::uint32_t> distinct(tickets.begin(), tickets.end());
    result = fmt::format("{} {} {} {} tickets, {}", text, sums, objects.best.load(), distinct.size(),
                         distinct.empty() || *distinct.rbegin() <= counter);
  }

  bool has_checkpoint() const { return has_checkpoint_; }

 private:
  static constexpr std::size_t side = 6;
  struct Objects {
    Array<std::uint32_t, 2> sums;
    Array<std::uint32_t> tickets;
    Variable<std::uint32_t> best;
    Group half;
    std::uint64_t& executions;
  };

  std::string run_one(const Group& world, const Objects& objects, std::uint32_t round, std::uint32_t k,
                      std::uint32_t salt) const {
    Random random(seed_ * 1000 + round * 2 + k);
    const std::size_t n = random.between(0, side);
    const auto work = [&](std::size_t i) {
      ++objects.executions;
      objects.sums.accumulate({{i % side, i % side + 1}, {0, side}}, std::vector<std::uint32_t>(side, salt + i + 1));
      objects.sums.accumulate({side - 1, i % side}, 1);
      return std::to_string(i + salt);
    };
    Pool pool(world, options_);
    switch (random.below(9)) {
      case 0: return fmt::format("{}", pool.map(n, work));
      case 1: return pool.reduce(n, std::string(), work, std::plus());
      case 2: return explore(pool, n, work);
      case 3: return stream(world, pool, n, work);
      case 4: {
        const auto partial =
            pool.try_map(n, [&](std::size_t i) { return i % 3 == 1 ? throw Error(work(i)) : work(i); });
        return fmt::format("{} failed", partial.failures.size()) +
               (n > 2 ? partial.failures[0].reason + *partial.values[2] : "");
      }
      case 5:
        pool.for_each(n, [&](std::size_t i) {
          objects.best.update([&](std::uint32_t& best) {
            best = std::min<std::uint32_t>(best, 900 - 100 * round - (i * 7 + salt) % 50);
          });
          if (round < rounds_)
            objects.tickets.put((round * 2 + k) * side + i, objects.tickets.fetch_add(side * 4 * rounds_, 1) + 1);
        });
        break;
      case 6: {
        const std::size_t halves = std::min(world.size(), 2);
        world.barrier();
        Pool(objects.half, options_).for_each(6 / halves, [&](std::size_t i) { work(i * halves + world.rank() % 2); });
        world.barrier();
        break;
      }
      case 7: pool.for_each(n, [&](std::size_t i) { objects.sums.fill({{0, side}, {i, i + 1}}, salt + i); }); break;
      default: Pool(world).for_each(n, work);
    }
    return ".";
  }

  static std::string explore(Pool& pool, std::size_t n, const auto& work) {
    pool.explore<std::size_t>({1}, [&](std::size_t node, Frontier<std::size_t>& frontier) {
      work(node);
      for (std::size_t child = 2 * node; child <= std::min(2 * node + 1, 3 * n); ++child) frontier.push(child);
    });
    return std::to_string(pool.stats().tasks);
  }

  static std::string stream(const Group& world, Pool& pool, std::size_t n, const auto& work) {
    std::vector<std::string> got(n);
    pool.stream(n, work, [&](std::size_t i, const std::string& value) { got[i] += value; });
    return world.broadcast(fmt::format("{}", got));
  }

  std::uint64_t seed_;
  std::uint32_t rounds_;
  bool has_checkpoint_;
  Layout<2> layout_;
  std::string options_;
};

/// With every disk in use.
ClusterSpec random_shape(Random& random, std::size_t disks) {
  ClusterSpec spec{.domains = {}, .segment = 64 << 10, .fan_out = 2};
  const int domains = random.between(static_cast<int>(disks), 4);
  for (int domain = 0; domain < domains; ++domain)
    spec.domains.insert(spec.domains.end(), random.one_in(3) ? 2 : 1, domain);
  return spec;
}

struct Tally {
  std::uint64_t histories = 0, with_tasks = 0, with_snapshot = 0, with_lost_disk = 0;
};

/// Stops the job after `first_stop` steps, and then at up to two random times. Returns false if it ended before that.
bool check_history(std::uint64_t seed, std::uint64_t first_stop, Tally& tally) try {
  SCOPED_TRACE(fmt::format("PLENUM_TEST_SEED={}, stopped after {} steps", seed, first_stop));
  const Program program(seed);
  std::string expected, result;
  std::uint64_t executions = 0;
  EXPECT_EQ(Cluster({.domains = {0}, .segment = 64 << 10}, 0).run([&](Rank& rank) {
    program.run(rank, expected, executions);
  }),
            "");

  Random random(~seed);
  Disks disks = fresh_disks(random.between(1, 3));
  bool may_lose_disk = disks.size() > 1;
  for (int number = 0;; ++number) {
    Launch launch(random_shape(random, disks.size()), disks, random.next());
    if (number == 0) random = Random(seed + first_stop * 0x10001);
    if (number < 3)
      launch.stop_after(number == 0 ? first_stop : 1 + random.below(4 << random.below(10)), random.one_in(2));
    if (number == 1) {
      ++tally.histories;
      tally.with_tasks += launch.restored.find("task") != std::string::npos ? 1 : 0;
      tally.with_snapshot += launch.restored.find("snapshot") != std::string::npos ? 1 : 0;
    }
    EXPECT_EQ(launch.run([&](Rank& rank) { program.run(rank, result, executions); }), "") << "in launch " << number;
    if (testing::Test::HasFailure()) return false;
    if (!launch.was_stopped) {
      EXPECT_EQ(result, expected) << "in launch " << number << ", from " << launch.restored;
      for (const auto& disk : disks) EXPECT_EQ(disk->list(), std::vector<std::string>());
      return number > 0;
    }
    if (!may_lose_disk || !random.one_in(2)) continue;
    may_lose_disk = false;
    ++tally.with_lost_disk;
    disks.erase(disks.begin() + random.below(disks.size()));
    if (random.one_in(2)) disks.push_back(std::make_shared<FragileDisk>());
  }
} catch (const Error& refusal) {
  ADD_FAILURE() << "PLENUM_TEST_SEED=" << seed << ", stopped after " << first_stop << " steps: " << refusal.what();
  return false;
}

TEST(Resuming, GivesTheUnbrokenResultAfterAStopAtEveryStep) {
  Tally tally;
  const std::uint64_t first = setting("PLENUM_TEST_SEED", 0);
  for (std::uint64_t seed = first; seed < first + setting("PLENUM_TEST_SEEDS", 1); ++seed) {
    for (std::uint64_t step = 1; check_history(seed, step, tally) && !HasFailure();) ++step;
  }
  EXPECT_GT(tally.with_tasks, 0U);
}

TEST(Resuming, GivesTheUnbrokenResultOfManyPrograms) {
  Tally tally;
  const std::uint64_t first = setting("PLENUM_TEST_SEED", 0);
  for (std::uint64_t seed = first; seed < first + 1000 * setting("PLENUM_TEST_SEEDS", 1) && !HasFailure(); ++seed)
    check_history(seed, 1 + Random(seed).next() % 2000, tally);
  EXPECT_GT(tally.with_tasks, tally.histories / 4);
  EXPECT_GT(tally.with_snapshot, tally.histories / 40);
  EXPECT_GT(tally.with_lost_disk, tally.histories / 4);
}

}  // namespace
}  // namespace plenum::test
