#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <plenum/trace.hpp>
#include <sstream>
#include <thread>

#include "support/job.hpp"

namespace plenum::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const std::string two_domains = "servers=2,embed=true";

class Adoption : public testing::TestWithParam<std::array<std::string, 2>> {};

TEST_P(Adoption, TakesUnder15LinesAndKeepsTheAnswer) {
  const auto& [language, extension] = GetParam();
  const std::string original = language == "fortran" ? language : "c", after = program("collatz-after-" + language);
  if (!fs::exists(after)) GTEST_SKIP() << "this build has no " << language;
  const std::string folder = source_file("apps/examples/collatz");
  std::istringstream difference(run({.command = {"diff", folder + (original == "c" ? "/before.c" : "/before.f90"),
                                                 folder + "/after." + extension}})
                                    .out);
  int added = 0;
  for (std::string line; std::getline(difference, line);) added += line.starts_with('>') && line.size() > 2 ? 1 : 0;
  EXPECT_THAT(added, testing::AllOf(testing::Gt(0), testing::Lt(15)));

  const std::string answer = "77031 takes 350 steps\n";
  EXPECT_EQ(run({.command = {program("collatz-before-" + original)}, .ranks = 2}).out, answer);
  for (const std::string& options : {std::string(), two_domains}) {
    const Scratch scratch;
    const Outcome outcome = run({.command = {"env", "-C", scratch.path(), after}, .ranks = 3, .options = options});
    EXPECT_EQ(outcome.out, answer) << outcome;
    const TraceSummary trace = read_trace_summary({scratch / "traces"});
    EXPECT_TRUE(trace.complete);
    EXPECT_GE(trace.object("steps").writes, 100000U);
  }
}

INSTANTIATE_TEST_SUITE_P(In, Adoption,
                         testing::Values(std::array<std::string, 2>{"c", "c"}, std::array<std::string, 2>{"cpp", "cpp"},
                                         std::array<std::string, 2>{"fortran", "f90"}),
                         [](const auto& info) { return info.param[0]; });

TEST(Manual, ShowsOnlyCodeThatTheTestsRun) {
  std::string examples;
  for (const char* name : {"first.cpp", "restart.cpp", "steps.cpp", "conjugate_gradients.cpp", "collatz/before.c",
                           "collatz/after.c", "collatz/after.cpp", "collatz/before.f90", "collatz/after.f90"}) {
    examples += read_file(source_file("apps/examples/") + name);
  }
  for (const char* page : {"getting-started.md", "existing-codes.md", "files.md", "algebra.md"}) {
    std::istringstream text(read_file(source_file("docs/") + page));
    int lines = 0;
    for (std::string line, fence; std::getline(text, line);) {
      if (line.starts_with("```")) {
        fence = line.substr(3);
      } else if ((fence == "cpp" || fence == "diff") && line != " ...") {
        EXPECT_NE(examples.find(line.substr(fence == "diff" && !line.empty() ? 1 : 0) + '\n'), std::string::npos)
            << page << ": " << line;
        ++lines;
      }
    }
    EXPECT_GT(lines, 10) << page;
  }
}

TEST(Guest, WorksBesideOpenMpHdf5AndFunneledMpi) {
  if (!fs::exists(program("interop-guest"))) GTEST_SKIP() << "this compiler has no OpenMP";
  const Scratch scratch;
  const auto guest = [&](int ranks, const std::string& options) {
    return run({.command = {program("interop-guest"), scratch / "state.h5", options + " trace=" + scratch / "traces"},
                .ranks = ranks,
                .environment = {"OMP_WAIT_POLICY=passive"}});
  };
  for (const Outcome& outcome : {guest(3, ""), guest(4, "servers=2")}) {
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.out + outcome.err, "");
  }
  const Outcome told = guest(2, two_domains);
  EXPECT_NE(told.status, 0);
  EXPECT_THAT(told.err, testing::AllOf(HasSubstr("MPI_THREAD_MULTIPLE"), HasSubstr("servers=node")));
}

TEST(Guest, WorksBesideParallelHdf5) {
  if (!fs::exists(program("interop-parallel-host"))) GTEST_SKIP() << "this build's HDF5 is serial";
  for (const char* options : {"", "servers=2"}) {
    const Scratch scratch;
    const Outcome outcome = run({.command = {program("interop-parallel-host"), scratch / "state.h5",
                                             options + (" trace=" + scratch / "traces")},
                                 .ranks = 4});
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.out + outcome.err, "");
    const TraceSummary trace = read_trace_summary({scratch / "traces"});
    EXPECT_TRUE(trace.complete);
    EXPECT_GT(trace.object("numbers").writes, 0U);
  }
}

Job jacobi(int ranks, const std::string& options, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {program("plenum-jacobi"), "--json"});
  return {.command = arguments, .ranks = ranks, .options = options};
}

TEST(Restart, JacobiKilledInASaveEndsWithTheSameChecksum) {
  const Scratch scratch;
  const std::string file = scratch / "jacobi.h5";
  {
    RunningJob job(
        jacobi(3, "", {"--size", "200", "--iterations", "1000000", "--checkpoint", file, "--checkpoint-every", "3"}));
    // Once the file has changed after its first appearance, it is past iteration 0.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(50);
    std::string first;
    while (first.empty() || read_file(file) == first || !fs::exists(file + ".part")) {
      ASSERT_LT(std::chrono::steady_clock::now(), deadline);
      if (first.empty()) first = read_file(file);
      std::this_thread::sleep_for(std::chrono::microseconds(300));
    }
    job.kill();
  }
  const std::string too_few = run(jacobi(0, "", {"--iterations", "0", "--restart", file})).err,
                    words = "is at iteration ";
  ASSERT_THAT(too_few, HasSubstr(words));
  const int done = std::stoi(too_few.substr(too_few.find(words) + words.size()));
  const std::string total = std::to_string(done + 50);
  const Outcome restarted =
      run(jacobi(2, two_domains, {"--iterations", total, "--restart", file, "--checkpoint", file}));
  ASSERT_EQ(restarted.status, 0) << restarted;
  const Outcome whole = run(jacobi(0, "", {"--size", "200", "--iterations", total}));
  EXPECT_EQ(restarted.json()["restarted_at"].number(), done);
  EXPECT_EQ(restarted.json()["checksum"].number(), whole.json()["checksum"].number());
  EXPECT_FALSE(fs::exists(file + ".part"));

  const Outcome resized = run(jacobi(0, "", {"--size", "9", "--restart", file}));
  EXPECT_EQ(resized.status, 2);
  EXPECT_THAT(resized.err, testing::AllOf(HasSubstr("[200, 200]"), HasSubstr("[9, 9]")));
}

TEST(Restart, AFullDiskLeavesThePreviousFile) {
  const Scratch disk;
  const std::string script = R"sh(mount -t tmpfs -o size=1m none "$1" || exit 77
    cd "$1" && "$2" --size 300 --iterations 0 --checkpoint a.h5 >/dev/null && before=$(cksum a.h5) || exit 1
    "$2" --size 300 --checkpoint a.h5; echo "status $? files" *; test "$before" = "$(cksum a.h5)" && echo same)sh";
  if (run({.command = {"unshare", "-rm", "true"}}).status != 0) GTEST_SKIP() << "a small disk needs a mount namespace";
  const Outcome outcome =
      run({.command = {"unshare", "-rm", "sh", "-c", script, "sh", disk.path(), program("plenum-jacobi")}});
  if (outcome.status == skipped) GTEST_SKIP() << outcome;
  EXPECT_EQ(outcome.out, "status 1 files a.h5\nsame\n");
  EXPECT_THAT(outcome.err, HasSubstr("No space left"));
}

TEST(Restart, NeedsNoSharedDisk) {
  const Scratch disks;
  const auto on_nodes = [&](const std::string& iterations, const std::string& option) {
    Job job = jacobi(4, "", {"--size", "100", "--iterations", iterations, option, disks / "local/jacobi.h5"});
    job.transport = "nodes";
    job.disks = disks.path();
    return run(job);
  };
  const Outcome first = on_nodes("5", "--checkpoint");
  if (first.status == skipped) GTEST_SKIP() << first;
  ASSERT_EQ(first.status, 0) << first;
  // The other nodes have files of the same name and size, from another run.
  for (const fs::path& node : fs::directory_iterator(disks.path())) {
    if (fs::exists(node / "jacobi.h5") || node.filename() == "local") continue;
    ASSERT_EQ(run(jacobi(0, "", {"--size", "100", "--iterations", "1", "--checkpoint", node / "jacobi.h5"})).status, 0);
  }
  const Outcome second = on_nodes("9", "--restart");
  ASSERT_EQ(second.status, 0) << second;
  EXPECT_EQ(second.json()["restarted_at"].number(), 5);
}

TEST(Restart, TheExampleGoesOnFromItsFile) {
  const Scratch scratch;
  const std::vector<std::string> command{"env", "-C", scratch.path(), program("example-restart")};
  EXPECT_EQ(run({.command = command, .ranks = 3}).out, "after run 1 the height is 1\n");
  EXPECT_EQ(run({.command = command}).out, "after run 2 the height is 2\n");
}

TEST(Restart, CheckpointsAndTracesNeedNoFileLocks) {
  constexpr int not_supported_by_dvs = 524;
  for (const int error : {ENOLCK, not_supported_by_dvs}) {
    const Scratch scratch;
    const auto without_locks = [&](std::vector<std::string> command, int ranks, const std::string& options) {
      command.insert(command.begin(),
                     {"env", "-C", scratch.path(), std::string("LD_PRELOAD=") + PLENUM_NO_LOCKS,
                      "FLOCK_ERRNO=" + std::to_string(error), "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0"});
      const Outcome outcome = run({.command = command, .ranks = ranks, .options = options});
      EXPECT_EQ(outcome.status, 0) << outcome;
      EXPECT_EQ(outcome.err, "");
      return outcome.out;
    };
    EXPECT_EQ(without_locks({program("example-restart")}, 0, ""), "after run 1 the height is 1\n");
    EXPECT_EQ(without_locks({program("example-restart")}, 2, "trace=traces"), "after run 2 the height is 2\n");
    EXPECT_THAT(without_locks({program("plenum-trace"), "summary", "traces"}, 0, ""), HasSubstr("heights"));
  }
}

TEST(Errors, EndTheJobWithTheirMessageWhenNotHandled) {
  const Outcome from_c = run({.command = {program("interop-copy"), "unused.h5", "/"}, .ranks = 2});
  EXPECT_EQ(from_c.status, 2);
  EXPECT_THAT(from_c.err, HasSubstr("plenum_save: cannot save '/'"));
}

TEST(Errors, EndAFortranJobWithTheirMessageWhenNotHandled) {
  if (!fs::exists(program("interop-fortran"))) GTEST_SKIP() << "this build has no Fortran";
  const Outcome from_fortran = run({.command = {program("interop-fortran"), "--fail"}, .ranks = 2});
  EXPECT_NE(from_fortran.status, 0);
  EXPECT_THAT(from_fortran.err, HasSubstr("index (7, 1) is out of bounds for array 'grid' of shape (6, 5)"));
}

}  // namespace
}  // namespace plenum::test
