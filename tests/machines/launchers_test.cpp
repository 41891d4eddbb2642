// plenum-trace under launchers that say less in the environment than mpirun does.
#include <gtest/gtest.h>

#include "wrapped.hpp"

namespace plenum::test {
namespace {

Words summary_of_a_trace() {
  return {program("plenum-trace"), "summary", "--json", source_file("tests/trace/format-1")};
}

TEST(Launchers, TasksOfAPmixStepGiveOneAnswer) {
  if (!mpi_survives()) GTEST_SKIP() << "only Open MPI's launcher speaks PMIx";
  const Words as_srun = shell("unset OMPI_COMM_WORLD_SIZE; SLURM_STEP_NUM_TASKS=2 exec \"$@\"");
  const Outcome outcome = run({.command = as_srun + summary_of_a_trace(), .ranks = 2});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.out, run({.command = summary_of_a_trace()}).out);
}

TEST(Launchers, OneThatMpiDoesNotKnowIsRefused) {
  const Outcome outcome =
      run({.command = summary_of_a_trace(), .environment = {mpi_survives() ? "PMI_SIZE=2" : "OMPI_COMM_WORLD_SIZE=2"}});
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("finds no others"));
}

}  // namespace
}  // namespace plenum::test
