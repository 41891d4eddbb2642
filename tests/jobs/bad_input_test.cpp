#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "support/job.hpp"

namespace plenum::test {
namespace {

// Plenum's lines start with the program's name, and mpirun's never do.
std::vector<std::string> messages_of(const Outcome& outcome) {
  std::vector<std::string> messages;
  std::istringstream lines(outcome.err);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("plenum-") || line.starts_with("job-scenario: ")) messages.push_back(line);
  }
  return messages;
}

// The job ends within seconds, with the status, and with one message that holds all the words.
void expect_refusal(Job job, int status, const std::vector<std::string>& words) {
  job.timeout = std::chrono::seconds(9);  // less than a lease
  const Outcome outcome = run(job);
  EXPECT_EQ(outcome.status, status) << outcome;
  EXPECT_EQ(outcome.out, "");
  const std::vector<std::string> messages = messages_of(outcome);
  ASSERT_EQ(messages.size(), 1U) << outcome;
  for (const std::string& word : words) EXPECT_THAT(messages.front(), testing::HasSubstr(word));
}

std::vector<std::string> small_jacobi() { return {program("plenum-jacobi"), "--size", "16", "--iterations", "2"}; }

TEST(BadInput, MisspeltOptionSuggestsTheRightOne) {
  for (const int ranks : {0, 3}) {
    expect_refusal({.command = small_jacobi(), .ranks = ranks, .options = "sevrers=1"}, 2, {"sevrers", "servers"});
  }
}

TEST(BadInput, BadCacheSize) {
  expect_refusal({.command = small_jacobi(), .ranks = 3, .options = "cache=12parsecs"}, 2, {"cache", "12parsecs"});
}

TEST(BadInput, BadGridSize) {
  for (const char* size : {"0", "-5", "many", "2.5", "99999999999999999999"}) {
    expect_refusal({.command = {program("plenum-jacobi"), "--size", size}, .ranks = 3}, 2, {"--size", size});
  }
}

TEST(BadInput, BadThreadCount) {
  for (const char* app : {"plenum-jacobi", "plenum-gups"}) {
    for (const char* count : {"0", "-2", "all", "1025"})
      expect_refusal({.command = {program(app), "--threads", count}}, 2, {"--threads", count});
  }
}

TEST(BadInput, UnknownClass) {
  expect_refusal({.command = {program("plenum-ep"), "--class", "Q"}, .ranks = 3}, 2, {"'Q'", "S, W, A, B"});
}

TEST(BadInput, MoreServersThanRanksAllow) {
  expect_refusal({.command = small_jacobi(), .ranks = 3, .options = "servers=2"}, 2, {"servers", "3"});
  expect_refusal({.command = small_jacobi(), .options = "servers=1"}, 2, {"servers"});
}

TEST(BadInput, TraceDirectoryCannotBeWritten) {
  // A directory below a file is closed even to root.
  const Scratch scratch;
  std::ofstream(scratch / "file") << "in the way";
  const std::string directory = scratch / "file/trace";
  for (const std::string roles : {"", "servers=2,tracers=1,"}) {
    expect_refusal({.command = small_jacobi(), .ranks = 5, .options = (roles + "trace=").append(directory)}, 1,
                   {directory});
  }
}

class BadProgram : public testing::TestWithParam<const char*> {
 protected:
  static Job scenario(const std::string& name) {
    return {.command = {program("job-scenario"), name}, .ranks = 4, .options = GetParam()};
  }
};

TEST_P(BadProgram, IndexOutOfBounds) { expect_refusal(scenario("index_out_of_bounds"), 2, {"grid", "777", "rank"}); }

TEST_P(BadProgram, RanksDisagreeOnAShape) {
  expect_refusal(scenario("shapes_disagree"), 2, {"ragged", "1000", "1234"});
}

TEST_P(BadProgram, ArrayLargerThanMemory) { expect_refusal(scenario("larger_than_memory"), 1, {"vast", "memory"}); }

TEST_P(BadProgram, ExceptionWhileOthersWaitInABarrier) {
  expect_refusal(scenario("exception_during_barrier"), 1, {"the mesh is inside out", "rank"});
}

TEST_P(BadProgram, ExceptionWhileOthersWaitInTheirOwnMpiCall) {
  Job job = scenario("exception_during_mpi_call");
  job.options += " lease=1s";
  job.timeout = std::chrono::seconds(9);
  // The launcher has to kill the other ranks, and MPICH's then reports their signal as the status.
  const Outcome outcome = run(job);
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(messages_of(outcome), testing::ElementsAre(testing::HasSubstr("the mesh is inside out"))) << outcome;
}

INSTANTIATE_TEST_SUITE_P(Layouts, BadProgram, testing::Values("", "servers=2", "servers=3,embed=true"));

}  // namespace
}  // namespace plenum::test
