// Jobs under the limits that a batch system sets.
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <regex>

#include "wrapped.hpp"

namespace plenum::test {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t memory_limit = 256 << 20;

/// A cgroup with a memory limit beneath this process's own, and in it one without, as Slurm nests them.
class NestedCgroup {
 public:
  NestedCgroup() {
    const std::string own = read_file("/proc/self/cgroup");
    std::smatch found;
    if (std::regex_search(own, found, std::regex(":memory:(.*)"))) {
      create("/sys/fs/cgroup/memory" + found.str(1), "memory.limit_in_bytes");
    } else if (std::regex_search(own, found, std::regex("0::(.*)"))) {
      create("/sys/fs/cgroup" + found.str(1), "memory.max");
    }
  }
  NestedCgroup(const NestedCgroup&) = delete;
  NestedCgroup& operator=(const NestedCgroup&) = delete;
  ~NestedCgroup() {
    if (job_.empty()) return;
    rmdir((job_ / "task").c_str());
    rmdir(job_.c_str());
  }

  bool limits() const { return limits_; }
  std::string members() const { return job_ / "task/cgroup.procs"; }

 private:
  void create(const fs::path& own, const char* limit_file) {
    const fs::path job = own / ("plenum-test-" + std::to_string(getpid()));
    std::error_code refused;
    if (!fs::exists(own / "cgroup.procs") || !fs::create_directory(job, refused)) return;
    job_ = job;
    limits_ =
        std::ofstream(job / limit_file) << memory_limit << std::flush && fs::create_directory(job / "task", refused);
  }

  fs::path job_;
  bool limits_ = false;
};

/// Runs the scenario with its second rank behind `confine`.
void expect_to_stay_within_the_limit(const Words& confine) {
  const std::string script = "((rank == 1)) || shift " + std::to_string(confine.size()) + "; exec \"$@\"";
  const Outcome outcome = run({.command = shell(script) + confine + scenario("memory_limit"),
                               .ranks = 2,
                               .options = "servers=2 embed=true show_roles=true",
                               .transport = "tcp"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, testing::ContainsRegex("\n1 .* rank 1, server +256[.0]* MiB +64[.0]* MiB\n"));
}

TEST(MemoryLimit, OfARealCgroupIsKept) {
  if (PLENUM_SANITIZED) GTEST_SKIP() << "a sanitizer's own memory would count";
  const NestedCgroup cgroup;
  if (!cgroup.limits()) GTEST_SKIP() << "needs the right to make a cgroup with a memory limit";
  expect_to_stay_within_the_limit(shell("echo $$ >\"$1\"; exec \"${@:2}\"") + Words{cgroup.members()});
}

TEST(MemoryLimit, LeavesRoomForEachProcess) {
  if (PLENUM_SANITIZED) GTEST_SKIP() << "a sanitizer's own memory would count";
  const NestedCgroup cgroup;
  if (!cgroup.limits()) GTEST_SKIP() << "needs the right to make a cgroup with a memory limit";
  const Words confine = shell("echo $$ >\"$1\"; exec \"${@:2}\"") + Words{cgroup.members()};
  const Outcome outcome = run({.command = confine + scenario("crowded_memory"), .ranks = 4});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST(TimeLimit, ItsWarningSparesTheRanksThatAreSetAside) {
  const Scratch scratch;
  const Outcome outcome = run(
      {.command = scenario("warning"), .ranks = 4, .options = "servers=1 tracers=1 trace='" + scratch / "trace" + "'"});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST(MemoryLimit, OfAMockedTreeIsKept) {
  if (!mpi_survives()) GTEST_SKIP() << "only Open MPI can be told to keep to TCP between containers";
  const Scratch tree;
  fs::create_directories(tree / "job/task");
  std::ofstream(tree / "job/memory.max") << memory_limit;
  std::ofstream(tree / "cgroup") << "0::/job/task\n";
  std::ofstream(tree / "mountinfo") << "1 0 0:1 / " << tree.path().string() << " rw - cgroup2 none rw\n";
  const Words mocked =
      Words{"unshare", "--map-current-user", "--keep-caps", "--mount"} +
      shell("for f in cgroup mountinfo; do mount --bind \"$1/$f\" /proc/$$/$f; done; exec \"${@:2}\"") +
      Words{tree.path()};
  if (!may_run(mocked)) GTEST_SKIP() << "needs user namespaces";
  expect_to_stay_within_the_limit(mocked);
}

Words with_file_size_limit(int kibibytes) { return shell("ulimit -f " + std::to_string(kibibytes) + "; exec \"$@\""); }

TEST(FileSizeLimit, AllowsAnyNumberOfArraysInTurn) {
  for (const char* options : {"", "servers=2 embed=true"}) {
    const Outcome outcome = run({.command = with_file_size_limit(32 << 10) + scenario("file_size_limit"),
                                 .ranks = 2,
                                 .options = options,
                                 .transport = "tcp"});
    EXPECT_EQ(outcome.status, 0) << outcome;
  }
}

TEST(FileSizeLimit, ThatLeavesNoRoomForATraceIsAnError) {
  if (!mpi_survives()) GTEST_SKIP() << "MPICH's own shared memory is larger";
  const Scratch scratch;
  const Outcome outcome = run({.command = with_file_size_limit(2 << 10) + scenario("neighbours"),
                               .ranks = 2,
                               .options = "trace='" + scratch / "trace" + "'",
                               .transport = "tcp"});
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("raise ulimit -f"));
}

TEST(FileSizeLimit, ThatAReportPassesIsAnError) {
  const Scratch scratch;
  const Outcome outcome = run({.command = with_file_size_limit(16) + Words{program("plenum-trace"), "report",
                                                                           source_file("tests/trace/format-1"), "-o",
                                                                           scratch / "report.html"}});
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("File too large"));
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

TEST(Numa, RanksAreGroupedByTheirBinding) {
  if (!may_run({"taskset", "-c", "0"}) || !may_run({"taskset", "-c", "1"})) GTEST_SKIP() << "needs processors 0 and 1";
  const auto on = [](const std::string& machine, const std::string& processors) {
    return shell("unset HWLOC_COMPONENTS; HWLOC_THISSYSTEM=1 HWLOC_SYNTHETIC='" + machine + "' exec taskset -c " +
                 processors + " \"$@\"") +
           scenario("neighbours");
  };
  for (const char* machine :
       {"pack:2 [numa(memory=1073741824)] core:1 pu:1", "pack:1 group:2 [numa(memory=1073741824)] core:1 pu:1"}) {
    const Outcome bound = run(
        {.command = on(machine, "$((rank % 2))"), .ranks = 3, .options = "servers=numa embed=true show_roles=true"});
    EXPECT_EQ(bound.out, "3 2 2\n") << bound;
    EXPECT_THAT(bound.err, testing::ContainsRegex("\n1 +[^ ]+ +0 +1 +1 +1 +rank 1, server "));
  }
  const Outcome unbound = run(
      {.command = on("pack:2 [numa(memory=1073741824)] core:1 pu:1", "0,1"), .ranks = 3, .options = "servers=numa"});
  EXPECT_EQ(unbound.out, "2 2 2\n") << unbound;
}

}  // namespace
}  // namespace plenum::test
