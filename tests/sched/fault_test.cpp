// Real jobs under plenum-run --survive, and real signals.

#include "settings.hpp"
#include "support/job.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace plenum::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Lines = std::set<std::string>;

struct Layout {
  const char* name;
  int ranks;
  const char* options;
  const char* transport;
};
// Each has four workers.
constexpr Layout one_domain{"one_domain", 5, "servers=1", "memory"};
constexpr Layout two_domains{"two_domains", 6, "servers=2", "memory"};
constexpr Layout two_domains_tcp{"two_domains_tcp", 6, "servers=2", "tcp"};
constexpr Layout three_nodes{"three_nodes", 7, "", "nodes"};
constexpr int lease_seconds = 2;

Job victim(const Layout& layout, const std::string& fault, std::uint64_t number = 0) {
  return {.command = {source_file("scripts/launch"), "--mpiexec", program("plenum-run"), "--flag", "--survive", "-n",
                      std::to_string(layout.ranks), "--transport", layout.transport, program("sched_victim"), fault,
                      std::to_string(number)},
          .options = fmt::format("lease={}s {}", lease_seconds, layout.options)};
}

/// The distinct lines that start with `prefix`.
Lines lines(const Outcome& outcome, const std::string& prefix = {}) {
  Lines found;
  std::istringstream text(outcome.out);
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with(prefix)) found.insert(line);
  }
  return found;
}

Outcome survived(const Job& job) {
  RunningJob running(job);
  Outcome outcome = running.wait();
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(running.processes(), IsEmpty());
  return outcome;
}

class Faults : public testing::Test {
 protected:
  void SetUp() override {
    if (!mpi_survives()) GTEST_SKIP() << "survival needs Open MPI";
  }
};

class RandomFaults : public Faults, public testing::WithParamInterface<Layout> {};

/// PLENUM_FAULT_RUNS and PLENUM_FAULT_SEED ask for more runs, and for other ones.
TEST_P(RandomFaults, GiveTheHealthyBits) {
  const Outcome healthy = run(victim(GetParam(), "random"));
  if (healthy.status == 77) GTEST_SKIP() << healthy.err;
  ASSERT_EQ(lines(healthy).size(), 1) << healthy;
  const std::uint64_t first = setting("PLENUM_FAULT_SEED", 1), runs = setting("PLENUM_FAULT_RUNS", 2);
  for (std::uint64_t seed = first; seed < first + runs; ++seed) {
    SCOPED_TRACE(seed);
    const Outcome outcome = survived(victim(GetParam(), "random", seed));
    EXPECT_EQ(lines(outcome, "hash"), lines(healthy)) << outcome;
    EXPECT_THAT(lines(outcome, "rank"), testing::Not(IsEmpty()));
  }
}

INSTANTIATE_TEST_SUITE_P(Layouts, RandomFaults, testing::Values(one_domain, two_domains, two_domains_tcp, three_nodes),
                         [](const auto& info) { return info.param.name; });

TEST_F(Faults, ATaskThatSegfaultsIsNamedAndItsChunkIsNotBlamed) {
  EXPECT_THAT(lines(survived(victim(two_domains, "segfault"))),
              ElementsAre("task 777: 3 workers died while running it; 1 left"));
}

TEST_F(Faults, TasksThatCrashSpareTheLastWorker) {
  for (const Layout& layout : {one_domain, two_domains}) {
    EXPECT_THAT(lines(survived(victim(layout, "two-bad"))), ElementsAre("1 left", "task 50 failed", "task 51 failed"));
  }
}

TEST_F(Faults, ATaskThatHangsIsEndedByItsTimeout) {
  EXPECT_THAT(lines(survived(victim(two_domains, "hang"))),
              ElementsAre("task 777: it ran for longer than task_timeout, and cost 2 workers; 2 left"));
}

TEST(NoSurvival, ATaskThatHangsEndsTheJob) {
  const Outcome outcome = run({.command = {program("sched_victim"), "hang"}, .ranks = 3, .options = "lease=1s"});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("is still in task 777")) << outcome;
}

TEST_F(Faults, WhatNeedsADeadRankSaysSoAndTheRestGoesOn) {
  for (const Layout& layout : {one_domain, two_domains}) {
    EXPECT_THAT(lines(survived(victim(layout, "dead-holder"))),
                ElementsAre("barrier: RankLost", "first lock: RankLost",
                            "it is bound to rank 0, where the pool has no worker", "later lock: fine", "sum 10"));
  }
}

TEST_F(Faults, WithoutDuplicatesOnlyALostWorkersTasksAreReissued) {
  for (const int signal : {SIGKILL, SIGSTOP}) {
    EXPECT_THAT(lines(survived(victim(two_domains, "no-duplicates", signal))),
                ElementsAre("sum 900, 1 lost, 0 duplicates"));
  }
}

TEST_F(Faults, LosingTheLastWorkerFailsTheJob) {
  for (const int signal : {SIGKILL, SIGSTOP}) {
    RunningJob job(victim(two_domains, "all", signal));
    EXPECT_EQ(job.wait().status, 1);
    EXPECT_THAT(job.processes(), IsEmpty());
  }
}

TEST_F(Faults, LosingAServerFailsTheJob) {
  for (const auto& [rank, signal] : {std::pair(4, SIGKILL), std::pair(5, SIGSTOP)}) {
    RunningJob job(victim(two_domains, "endless"));
    job.wait_for_output("running");
    const std::string name = fmt::format("rank {} is process ", rank), text = job.wait_for_output(name);
    kill(std::stoi(text.substr(text.find(name) + name.size())), signal);
    const Outcome outcome = job.wait();
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("server")) << outcome;
    EXPECT_THAT(job.processes(), IsEmpty());
  }
}

TEST_F(Faults, TheStatusIsTheJobsAndNotMpiruns) {
  EXPECT_EQ(run(victim(one_domain, "status")).status, 7);
  const Outcome early = run(victim(one_domain, "early"));
  EXPECT_EQ(early.status, 128 + SIGKILL);
  EXPECT_THAT(early.err, HasSubstr("rank 1 died of signal 9 before the job could survive that"));
  EXPECT_EQ(run(victim(one_domain, "late", SIGABRT)).status, 128 + SIGABRT);
}

TEST_F(Faults, ALossAfterCloseIsSurvivedOnlyOnceTheBodyHasEnded) {
  const Outcome late = run(victim(one_domain, "late", SIGKILL));
  EXPECT_EQ(late.status, 128 + SIGKILL);
  EXPECT_THAT(late.err, HasSubstr("rank 1 died of signal 9 after it had closed its runtime"));
  survived(victim(one_domain, "done", SIGSTOP));
  EXPECT_EQ(run(victim({"one_worker", 2, "servers=1", "memory"}, "last", SIGKILL)).status, 128 + SIGKILL);
}

TEST_F(Faults, ADeathIsActedOnWithoutWaitingForALease) {
  for (const Layout& layout : {one_domain, two_domains}) {
    Job job = victim(layout, "reaction");
    job.options = fmt::format("lease=3600s {}", layout.options);
    EXPECT_THAT(lines(survived(job)), ElementsAre(HasSubstr("again after")));
  }
}

TEST_F(Faults, AnInterruptedJobLeavesNoProcess) {
  RunningJob job(victim(one_domain, "endless"));
  job.wait_for_output("running");
  kill(job.pid(), SIGTERM);
  EXPECT_EQ(job.wait().status, 128 + SIGTERM);
  EXPECT_THAT(job.processes(), IsEmpty());
}

TEST(NoSurvival, SurviveUnderPlainMpirunSaysSoAtTheStart) {
  const Outcome outcome = run({.command = {program("sched_victim"), "random"}, .ranks = 3, .options = "survive=true"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("plenum-run")) << outcome;
}

}  // namespace
}  // namespace plenum::test
