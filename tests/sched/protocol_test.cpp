// The broker, the commit protocol and the workers, under seeded orders of events and faults.

#include "model/world.hpp"
#include "settings.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace plenum::sched::model {
namespace {

using namespace std::chrono_literals;

constexpr std::array all_faults{Fault::kill, Fault::kill_in_task, Fault::freeze, Fault::pause};

/// PLENUM_TEST_SEEDS multiplies the number of seeds, for a long run.
std::uint64_t seeds(std::uint64_t quick) { return quick * test::setting("PLENUM_TEST_SEEDS", 1); }

/// No task is charged often enough to fail or be a suspect, so only those that throw can fail.
Scenario random_scenario(std::uint64_t seed, std::uint64_t most_tasks) {
  std::mt19937_64 random(seed);
  Scenario scenario{.seed = seed, .workers = static_cast<int>(2 + random() % 5)};
  scenario.domains = 1 + static_cast<int>(random() % std::min(scenario.workers, 3));
  scenario.task_time = std::array<Time, 4>{100ns, 20us, 700us, 30ms}[random() % 4];
  scenario.prompt_detection = random() % 2 == 0;
  scenario.limits.subtree_bytes = random() % 2000;
  if (random() % 3 == 0) scenario.limits.piece_bytes = 12 + random() % 100;
  for (std::uint64_t calls = 1 + random() % 3; calls > 0; --calls) {
    Call call{.kind = RunKind(random() % 4), .tasks = random() % (random() % 4 == 0 ? 5 : most_tasks)};
    call.settings = {.policy = Policy(random() % 5),
                     .min_chunk = random() % 3 == 0 ? 1 + random() % 9 : 1,
                     .duplicates = true,
                     .overlap = random() % 2 == 0,
                     .attempts = static_cast<std::uint32_t>(scenario.workers + 1)};
    while (random() % 4 == 0) call.throwing.insert(random() % (call.tasks + 1));
    scenario.calls.push_back(call);
  }
  return scenario;
}

/// Spares one worker, which need not be rank 0.
void add_faults(Scenario& scenario, std::mt19937_64& random) {
  World healthy(scenario);
  healthy.run();
  const auto spared = static_cast<int>(random() % scenario.workers);
  for (int rank = 0; rank < scenario.workers; ++rank) {
    if (random() % 4 == 0) continue;
    scenario.faults.insert(
        {random() % healthy.steps, {rank, rank == spared ? Fault::pause : all_faults[random() % 4]}});
  }
}

TEST(Protocol, EveryTaskTakesEffectOnceWithoutWaitingForDetection) {
  for (std::uint64_t seed = 0; seed < seeds(1500) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(~seed);
    Scenario scenario = random_scenario(seed, 200);
    add_faults(scenario, random);
    World world(scenario);
    world.run();
    EXPECT_FALSE(world.waited_for_detection);
  }
}

TEST(Protocol, AnyWorkerMayFailAtAnyStep) {
  for (std::uint64_t seed = 0; seed < seeds(6); ++seed) {
    const Scenario base = random_scenario(seed, 20);
    World healthy(base);
    healthy.run();
    for (std::uint64_t point = 0; point < healthy.steps * base.workers * all_faults.size(); ++point) {
      Scenario scenario = base;
      const auto rank = static_cast<int>(point / healthy.steps % base.workers);
      scenario.faults.insert({point % healthy.steps, {rank, all_faults[point / healthy.steps / base.workers]}});
      World world(scenario);
      world.run();
      ASSERT_FALSE(HasFailure() || world.waited_for_detection) << "seed " << seed << ", point " << point;
    }
  }
}

TEST(Protocol, BoundTasksAndFewAttemptsSurviveFaultsToo) {
  for (std::uint64_t seed = 0; seed < seeds(1000) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(~seed);
    Scenario scenario = random_scenario(seed, 100);
    for (Call& call : scenario.calls) {
      call.settings.duplicates = random() % 3 != 0;
      call.settings.attempts = 1 + random() % 3;
      for (std::uint64_t task = 0; task < call.tasks && call.kind != RunKind::explore; task += 1 + random() % 5) {
        call.bound[task] = static_cast<int>(random() % (scenario.workers + 1));
      }
    }
    add_faults(scenario, random);
    std::erase_if(scenario.faults, [](const auto& fault) { return fault.second.second == Fault::kill_in_task; });
    World(scenario).run();
  }
}

TEST(Protocol, ACrashingTaskCostsExactlyItsAttemptsAndFailsAlone) {
  for (std::uint64_t seed = 0; seed < seeds(1000) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(~seed);
    Scenario scenario = random_scenario(seed, 400);
    Call& call = scenario.calls.front();
    call = {.kind = RunKind(random() % 3), .tasks = call.tasks + 1, .settings = call.settings};
    call.crashing = {random() % call.tasks};
    call.settings.attempts = 1 + random() % (scenario.workers - 1);
    call.settings.duplicates = random() % 3 != 0;
    World world(scenario);
    world.run();
    EXPECT_EQ(world.deaths, call.settings.attempts);
    ASSERT_EQ(world.failures.at(0).size(), 1);
    EXPECT_EQ(world.failures[0][0].task, *call.crashing.begin());
  }
}

TEST(Protocol, CrashingTasksNeverCostTheLastWorker) {
  for (std::uint64_t seed = 0; seed < seeds(1000) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(~seed);
    Scenario scenario = random_scenario(seed, 100);
    scenario.crashes_show = true;
    Call& call = scenario.calls.front();
    call = {.kind = RunKind(random() % 3), .tasks = call.tasks + 10, .settings = {.policy = call.settings.policy}};
    call.settings.attempts = 2 + random() % 4;
    // Each costs one worker before anyone can know. A second death is in doubt only if other tasks may still crash.
    for (int i = 0; i < (scenario.workers > 4 ? 2 : 1); ++i) call.crashing.insert(random() % call.tasks);
    if (call.crashing.size() > 1) call.settings.attempts = 3;
    World world(scenario);
    world.run();
    EXPECT_LT(world.deaths, scenario.workers);
    ASSERT_FALSE(world.failures.empty());
    EXPECT_EQ(world.failures[0].size(), call.crashing.size());
  }
}

TEST(Protocol, WithoutDuplicatesEveryTaskSurvivesFaultsToo) {
  for (std::uint64_t seed = 0; seed < seeds(1000) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(~seed);
    Scenario scenario = random_scenario(seed, 200);
    for (Call& call : scenario.calls) call.settings.duplicates = false;
    add_faults(scenario, random);
    World(scenario).run();
  }
}

TEST(Protocol, WithoutDuplicatesAHealthyRunRepeatsNothing) {
  for (std::uint64_t seed = 0; seed < seeds(200) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Scenario scenario = random_scenario(seed, 300);
    std::uint64_t tasks = 0;
    for (Call& call : scenario.calls) {
      call.settings.duplicates = false;
      call.throwing.clear();
      tasks += call.tasks;
    }
    World world(scenario);
    world.run();
    EXPECT_EQ(world.executions, tasks);
    for (const PoolStats& stats : world.stats) EXPECT_EQ(stats.duplicates, 0);
  }
}

TEST(Protocol, AHealthyRunRepeatsUnderTwoPercent) {
  for (const Time task_time : {Time(10us), Time(1ms), Time(100ms)}) {
    const std::uint64_t tasks = task_time < 1ms ? 20'000 : 1000;
    World world({.workers = 4,
                 .calls = {{.tasks = tasks, .settings = {.duplicates = true}}},
                 .task_time = task_time,
                 .calm = true});
    world.run();
    EXPECT_LT(world.executions, tasks + tasks / 50);
    EXPECT_LT(world.stats.at(0).duplicates, tasks / 50);
  }
}

TEST(Protocol, PastTheLimitOnKeptResultsRunsWaitForAStraggler) {
  for (std::uint64_t seed = 0; seed < seeds(100) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Scenario scenario{.seed = seed, .workers = 3, .domains = 2, .limits = {.kept_bytes = 3000}};
    scenario.calls.assign(8, {.kind = RunKind::map, .tasks = 10, .settings = {.duplicates = true, .overlap = true}});
    scenario.faults.insert({0, {1, Fault::pause}});
    World patient(scenario);
    patient.run();
    EXPECT_EQ(patient.deaths, 0);

    scenario.faults = {{0, {1, Fault::freeze}}};
    World stuck(scenario);
    stuck.run();
    EXPECT_TRUE(stuck.waited_for_detection);

    scenario.limits.patience = 10s;
    World expelling(scenario);
    expelling.run();
    EXPECT_FALSE(expelling.waited_for_detection);
    EXPECT_EQ(expelling.deaths, 1);
  }
}

}  // namespace
}  // namespace plenum::sched::model
