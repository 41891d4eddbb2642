// plenum-uts, plenum-matmul and plenum-run's command line.

#include "support/job.hpp"
#include "support/scratch.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace plenum::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using Words = std::vector<std::string>;

Outcome run_app(const std::string& name, Words arguments, int ranks = 0, const std::string& options = {}) {
  arguments.insert(arguments.begin(), program(name));
  return run({.command = arguments, .ranks = ranks, .options = options});
}

void expect_tree(const Outcome& outcome, std::uint64_t nodes, std::uint64_t depth, std::uint64_t leaves) {
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.json()["nodes"].count(), nodes);
  EXPECT_EQ(outcome.json()["depth"].count(), depth);
  EXPECT_EQ(outcome.json()["leaves"].count(), leaves);
}

TEST(Uts, CountsThePublishedTrees) {
  expect_tree(run_app("plenum-uts", {"--tree", "t1", "--json"}, 3), 4130071, 10, 3305118);
  expect_tree(run_app("plenum-uts", {"--binomial", "2000, 0.124875, 8, 42", "--json"}, 5, "servers=2"), 4112897, 1572,
              3599034);
}

TEST(Uts, CountsTheSmallestTrees) {
  expect_tree(run_app("plenum-uts", {"--geometric", "0,5,1", "--json"}), 1, 0, 1);
  expect_tree(run_app("plenum-uts", {"--binomial", "7,0,3,1", "--json"}), 8, 1, 7);
}

TEST(Uts, RefusesTreesThatMakeNoSenseOrNeverEnd) {
  for (const auto& [parameters, hint] :
       {std::pair("2000,0,12,8,42", "'.' for decimals"), std::pair("9,2,1,1", "Q must"),
        std::pair("9,0.5,4,1", "without end"), std::pair("1,1,1,1", "deep")}) {
    const Outcome outcome = run_app("plenum-uts", {"--binomial", parameters});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(hint));
  }
}

TEST(Matmul, GivesTheKnownSumWithRaggedBlocks) {
  for (const char* options : {"", "servers=2,embed=true"}) {
    const Outcome outcome = run_app("plenum-matmul", {"--size", "301", "--block", "64", "--json"}, 3, options);
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_TRUE(outcome.json()["verified"].boolean());
    EXPECT_EQ(outcome.json()["sum"].number(), 301.0 * 301 * 301 * 300 * 300 / 4);
  }
}

/// What plenum-run makes of `arguments`, with a launcher that gives this version.
Outcome printed(const std::string& version, Words arguments, const std::string& options = {}) {
  const Scratch scratch;
  const std::filesystem::path launcher = scratch / "mpirun";
  std::ofstream(launcher) << "#!/bin/sh\necho '" << version << "'\n";
  std::filesystem::permissions(launcher, std::filesystem::perms::owner_all);
  arguments.insert(arguments.begin(), {"--print", "--mpirun", launcher});
  return run_app("plenum-run", arguments, 0, options);
}

TEST(Launcher, PicksTheFlagsOfEachMpi) {
  const Words survive{"--survive", "-n", "3", "true"};
  EXPECT_THAT(printed("mpirun (Open MPI) 4.1.4", survive).out,
              HasSubstr("--enable-recovery --mca async_mpi_finalize 1"));
  EXPECT_THAT(printed("mpirun (Open MPI) 5.0.1", survive).out, HasSubstr("--with-ft ulfm"));
  EXPECT_THAT(printed("HYDRA build details:", {"-n3", "true"}).out, EndsWith("mpirun -n 3 true\n"));
  const Outcome refused = printed("HYDRA build details:", survive);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("needs Open MPI 4 or 5"));
}

TEST(Launcher, PassesFlagsOptionsAndArgumentsOnAsTyped) {
  const std::string version = "mpirun (Open MPI) 4.1.4";
  const Words arguments{"--mca",        "a",    "true",   "--timeout", "9", "-np", "2",
                        "--tag-output", "echo", "--json", "it's $x"};
  EXPECT_THAT(printed(version, arguments).out,
              EndsWith("--oversubscribe --mca a true --timeout 9 --tag-output -n 2 echo --json 'it'\\''s $x'\n"));
  EXPECT_THAT(printed(version, {"--survive", "-n", "2", "true"}, "lease = 3s").out,
              testing::StartsWith("PLENUM_OPTIONS='lease = 3s,survive=true' "));
}

TEST(Launcher, NamesWhatIsMissing) {
  for (const auto& [arguments, hint] :
       {std::pair(Words{"true"}, "--np"), std::pair(Words{"-n", "2"}, "name a program"),
        std::pair(Words{"-n", "2", "--mpirun", "/none", "true"}, "cannot run '/none'"),
        std::pair(Words{"-n", "2", "--survive", "./none"}, mpi_survives() ? "./none" : "needs Open MPI")}) {
    const Outcome outcome = run_app("plenum-run", arguments);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(hint));
  }
}

TEST(Launcher, GivesAPlainJobsStatusAndEndsWhatItLeftRunning) {
  EXPECT_EQ(run_app("plenum-run", {"-n", "9", program("plenum-uts"), "--geometric", "2,3,1"}).status, 0);
  // A launcher waits for as long as any process holds one of its pipes.
  const std::string script = R"(for fd in $(ls /proc/$$/fd); do eval "exec $fd>&-"; done; sleep 100 & exit 3)";
  RunningJob job({.command = {program("plenum-run"), "-n", "1", "bash", "-c", script}});
  EXPECT_EQ(job.wait().status, 3);
  EXPECT_THAT(job.processes(), testing::IsEmpty());
}

TEST(Launcher, FailsAJobWhoseRanksVanishedAlthoughOpenMpi5ExitsWithZero) {
  const Scratch scratch;
  const std::filesystem::path launcher = scratch / "mpirun";
  // It runs one rank, however many are asked for.
  std::ofstream(launcher)
      << "#!/bin/sh\ncase \"$*\" in --version | *donotlaunch*) exec echo 'mpirun (Open MPI) 5.0.1' ;; esac\n"
         "until [ \"$1\" = -n ]; do shift; done\nshift 2\nexec \"$@\"\n";
  std::filesystem::permissions(launcher, std::filesystem::perms::owner_all);
  EXPECT_EQ(run_app("plenum-run", {"--mpirun", launcher, "-n", "1", "true"}).status, 0);
  const Outcome outcome = run_app("plenum-run", {"--mpirun", launcher, "-n", "3", "true"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("2 rank(s) were lost"));
}

}  // namespace
}  // namespace plenum::test
