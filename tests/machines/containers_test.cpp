// Each rank in namespaces of its own, as a container runtime starts it.
#include <gtest/gtest.h>

#include <fstream>

#include "wrapped.hpp"

namespace plenum::test {
namespace {

Words own_users() { return {"unshare", "--map-current-user"}; }

Words own_process_ids() { return own_users() + Words{"--pid", "--fork", "--kill-child", "--mount-proc"}; }

class Containers : public testing::Test {
 protected:
  void SetUp() override {
    if (!mpi_survives()) GTEST_SKIP() << "only Open MPI can be told to keep to TCP between containers";
    if (!may_run(own_process_ids())) GTEST_SKIP() << "needs user namespaces";
  }

  std::string tracing() const { return " trace='" + scratch / "trace" + "'"; }
  void expect_whole_trace() const {
    const Outcome summary = run({.command = {program("plenum-trace"), "summary", scratch / "trace", "--json"}});
    ASSERT_EQ(summary.status, 0) << summary;
    EXPECT_THAT(summary.out, testing::ContainsRegex("\"complete\": ?true"));
  }

  Scratch scratch;
};

TEST_F(Containers, RanksWithTheSameProcessIdShareMemoryAndLeaveFilesAlone) {
  const std::string input = scratch / "input", text(1 << 20, 'x');
  std::ofstream(input) << text;
  const Outcome outcome = run({.command = own_process_ids() + scenario("neighbours") + Words{input},
                               .ranks = 2,
                               .transport = "tcp",
                               .timeout = std::chrono::seconds(20)});
  EXPECT_EQ(outcome.out, "2 2 2\n") << outcome;
  EXPECT_TRUE(read_file(input) == text);
}

TEST_F(Containers, RanksInUserNamespacesShareMemoryAndRings) {
  const Outcome outcome =
      run({.command = own_users() + scenario("neighbours"), .ranks = 3, .options = tracing(), .transport = "tcp"});
  EXPECT_EQ(outcome.out, "3 3 3\n") << outcome;
  expect_whole_trace();
}

TEST_F(Containers, ATracerDoesNotTakeAServerThatItCannotSeeForDead) {
  const Words with_unlike_ids =
      shell("for ((i = rank; i < 2; i++)); do for _ in {1..30}; do (:); done; done; \"$@\"; :");
  const Outcome outcome = run({.command = own_process_ids() + with_unlike_ids +
                                          Words{program("plenum-jacobi"), "--size", "64", "--iterations", "200"},
                               .ranks = 3,
                               .options = "tracers=1" + tracing(),
                               .transport = "tcp"});
  EXPECT_THAT(outcome.out, HasSubstr("verified")) << outcome;
  expect_whole_trace();
}

TEST_F(Containers, SurviveIsRefusedAcrossPidNamespaces) {
  const Outcome outcome = run({.command = own_process_ids() + scenario("neighbours"),
                               .ranks = 2,
                               .options = "survive=true",
                               .transport = "tcp"});
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("the host's PID namespace"));
}

// The third and fourth process leave the network once MPI has joined them through shared memory.
TEST_F(Containers, RanksThatCannotShareMemoryAreSeparateDomains) {
  if (!may_run({"unshare", "--net"})) GTEST_SKIP() << "needs the right to make network namespaces";
  Job job{.command = scenario("neighbours") + Words{"leave_network"}, .ranks = 4, .options = tracing()};
  const Outcome apart = run(job);
  EXPECT_EQ(apart.out, "2 2 2\n") << apart;
  expect_whole_trace();

  job.options = "servers=1";
  const Outcome refused = run(job);
  EXPECT_EQ(refused.status, 2) << refused;
  EXPECT_THAT(refused.err, testing::AllOf(HasSubstr("3 nodes"), HasSubstr("one network namespace")));
}

}  // namespace
}  // namespace plenum::test
