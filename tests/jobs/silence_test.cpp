// No job waits in silence, or ends well with something missing.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "support/job.hpp"

namespace plenum::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr const char* two_hosted_domains = "servers=2,embed=true";

/// Rank 1 hosts a server thread in either layout, and rank 0 only with two domains.
Job silent(const std::string& main, const std::string& scenario, int rank, const std::string& options) {
  return {.command = {program("job-silent"), main, scenario, std::to_string(rank)},
          .ranks = 2,
          .options = "lease=1s " + options};
}

Job in_shell(Job job, const std::string& redirection) {
  job.command.insert(job.command.begin(), {"sh", "-c", "exec \"$@\" " + redirection, "sh"});
  return job;
}

Job through_plenum_run(Job job, const Words& flags) {
  Words start{source_file("scripts/launch"), program("plenum-run"), "-n", std::to_string(std::exchange(job.ranks, 0))};
  start.insert(start.end(), flags.begin(), flags.end());
  job.command.insert(job.command.begin(), start.begin(), start.end());
  return job;
}

Job surviving(const std::string& main, const std::string& scenario, int domains) {
  Job job = silent(main, scenario, 0, "servers=" + std::to_string(domains));
  job.ranks += domains;
  return through_plenum_run(job, {"--survive", "--json"});
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(Silence, AWaitThatNoOneCanEndThrows) {
  for (const char* layout : {"", two_hosted_domains}) {
    for (const char* scenario : {"lonely-wait", "all-wait"}) {
      const Outcome outcome = run(silent("run", scenario, 0, layout));
      EXPECT_EQ(outcome.status, 2) << outcome;
      EXPECT_THAT(outcome.err, HasSubstr("wait() can never end"));
    }
  }
}

TEST(Silence, ARankThatExitsFailsTheJobEvenIfTheLauncherLetsItGo) {
  for (const auto& [main, scenario, rank, layout] :
       {std::tuple("run", "exit-barrier", 0, ""), std::tuple("run", "exit-lock", 1, ""),
        std::tuple("run", "exit-wait", 1, two_hosted_domains), std::tuple("run", "exit-run", 0, two_hosted_domains),
        std::tuple("run", "finalize-barrier", 1, ""), std::tuple("host", "exit-barrier", 1, two_hosted_domains),
        std::tuple("host", "exit-wait", 0, "")}) {
    Job job = silent(main, scenario, rank, layout);
    job.environment = {"OMPI_MCA_orte_allowed_exit_without_sync=1"};
    const Outcome outcome = run(job);
    EXPECT_NE(outcome.status, 0) << scenario << outcome;
    EXPECT_THAT(outcome.err, testing::ContainsRegex("called exit|which failed|has closed")) << scenario;
  }
}

TEST(Silence, AStoppedRankIsNamedOnceAndTheJobGoesOnWithIt) {
  for (const auto& [main, rank, layout] :
       {std::tuple("run", 0, ""), std::tuple("host", 1, ""), std::tuple("run", 0, two_hosted_domains)}) {
    RunningJob job(in_shell(silent(main, "stop", rank, layout), "2>&1"));
    job.wait_for_output("rank " + std::to_string(rank) + " has been silent for a lease");
    const std::string text = job.wait_for_output(" stops");
    kill(std::stoi(text.substr(text.find("process ") + 8)), SIGCONT);
    const Outcome outcome = job.wait();
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(occurrences(outcome.out, "silent for"), 1U) << outcome;
  }
}

TEST(Silence, ABusyRankOrServerIsNotCalledStopped) {
  for (const char* scenario : {"compute", "busy-server"}) {
    RunningJob one(silent("run", scenario, 1, "")), two(silent("run", scenario, 1, two_hosted_domains));
    for (const Outcome& outcome : {one.wait(), two.wait()}) {
      EXPECT_EQ(outcome.status, 0) << outcome;
      EXPECT_EQ(outcome.err, "");
    }
  }
}

TEST(Silence, AFailedWriteToStandardOutputFailsEveryProgram) {
  std::vector<Job> jobs{{.command = {program("job-silent"), "run", "print", "0"}},
                        {.command = {program("example-first")}},
                        {.command = {program("plenum-ep"), "--class", "S", "--json"}},
                        {.command = {program("plenum-run"), "--print", "-n", "1", "true"}},
                        through_plenum_run({.command = {"echo", "the result"}, .ranks = 1}, {})};
  for (const char* tool : {"plenum-ep", "plenum-run"}) {
    for (const char* flag : {"--help", "--version"}) jobs.push_back({.command = {program(tool), flag}});
  }
  for (const Job& job : jobs) {
    const Outcome outcome = run(in_shell(job, ">/dev/full"));
    EXPECT_EQ(outcome.status, 1) << job.command.back() << outcome;
    EXPECT_EQ(occurrences(outcome.err, "cannot write standard output"), 1U) << outcome;
  }
}

TEST(Survival, ABusyServerIsNotKilled) {
  if (!mpi_survives()) GTEST_SKIP() << "survival needs Open MPI";
  RunningJob one(surviving("run", "busy-server", 1)), two(surviving("run", "busy-server", 2));
  for (const Outcome& outcome : {one.wait(), two.wait()}) EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST(Survival, ARankLostAfterItsLastRunFailsTheJob) {
  if (!mpi_survives()) GTEST_SKIP() << "survival needs Open MPI";
  for (const auto& [main, scenario, domains] :
       {std::tuple("run", "saver-killed", 1), std::tuple("run", "saver-exits", 2),
        std::tuple("host", "saver-killed", 2)}) {
    const Outcome outcome = run(surviving(main, scenario, domains));
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_EQ(outcome.json()["status"].number(), 1);
    EXPECT_EQ(outcome.json()["lost"].items().size(), 1U);
    EXPECT_THAT(outcome.json()["reason"].text(), HasSubstr("lost after its last pool run"));
    EXPECT_THAT(outcome.err, HasSubstr(main == std::string("run") ? "rank 0 died, and no later" : "lost after"));
  }
}

TEST(PlenumRun, PassesOnTheSignalsThatMpirunForwards) {
  if (!mpi_survives()) GTEST_SKIP() << "other launchers forward other signals";
  for (const auto& [signal, name, flags] :
       {std::tuple(SIGUSR1, "USR1", Words{}), std::tuple(SIGUSR2, "USR2", Words{"--survive"}),
        std::tuple(SIGALRM, "ALRM", Words{"--survive"})}) {
    const std::string script =
        std::string("trap 'echo warned; exit 0' ") + name + "; echo ready; while :; do sleep 1 & wait; done";
    RunningJob job(through_plenum_run({.command = {"sh", "-c", script}, .ranks = 1}, flags));
    job.wait_for_output("ready");
    kill(job.pid(), signal);
    const Outcome outcome = job.wait();
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("warned"));
  }
}

TEST(PlenumRun, LetsOpenMpi5OversubscribeOnlyIfTheRanksDoNotFit) {
  const Scratch scratch;
  const std::filesystem::path launcher = scratch / "mpirun";
  std::ofstream(launcher) << "#!/bin/sh\necho 'mpirun (Open MPI) 5.0.1'\n"
                             "case \"$*\" in --version | *donotlaunch*'-n 2 true') exit 0 ;; esac\nexit 1\n";
  std::filesystem::permissions(launcher, std::filesystem::perms::owner_all);
  for (const std::size_t surplus : {0, 1}) {
    const Outcome outcome = run({.command = {program("plenum-run"), "--print", "--mpirun", launcher, "-n",
                                             std::to_string(2 + surplus), "date"}});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(occurrences(outcome.out, "--oversubscribe"), surplus) << outcome;
  }
}

}  // namespace
}  // namespace plenum::test
