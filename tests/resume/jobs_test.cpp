// Real jobs that keep their state, with real signals and files.

#include "support/job.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <fstream>
#include <map>

namespace plenum::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;
using Words = std::vector<std::string>;

class Resumed : public testing::Test {
 protected:
  /// Three steps of 30 tasks, after a map of 30 and an explore of 15.
  Job scenario(int ranks, const std::string& options = {}, const std::string& mishap = {}, int step = 2) const {
    return {.command = {program("resume-scenario"), "3", "30", "0"},
            .ranks = ranks,
            .options = fmt::format("checkpoint='{}' {}", state.string(), options),
            .environment = {"MISHAP=" + mishap, fmt::format("MISHAP_STEP={}", step)}};
  }

  /// Under plenum-run, with all that it prints on standard output.
  static Job under_plenum_run(Job job, const Words& flags = {}) {
    Words command{"sh", "-c", R"(exec "$@" 2>&1)", "sh", program("plenum-run"), "-n", std::to_string(job.ranks)};
    for (const Words& words : {flags, job.command}) command.insert(command.end(), words.begin(), words.end());
    job.command = command;
    job.ranks = 0;
    return job;
  }

  std::map<std::string, std::string> files() const {
    std::map<std::string, std::string> contents;
    for (const auto& entry : fs::directory_iterator(state)) contents[entry.path().filename()] = read_file(entry.path());
    return contents;
  }

  void expect_refusal(const Job& job, int status, const std::string& words) const {
    const auto before = files();
    const Outcome outcome = run(job);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(words));
    EXPECT_EQ(files(), before);
  }

  const Scratch scratch;
  const fs::path state = scratch.path() / "the state";
};

TEST_F(Resumed, AFailedJobGoesOnInAnotherLayoutAndThenRemovesOnlyItsOwnFiles) {
  ASSERT_EQ(run(scenario(3, "servers=2 embed=true", "throw")).status, 1);
  std::ofstream(state / "plenum-1.journal") << "mine";
  const Outcome outcome = run(scenario(3, "servers=1"));
  EXPECT_EQ(outcome.out, "started\nright, from step 0 with 30 tasks run\n") << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("resuming from " + state.string() + ": 105 finished tasks of 4 runs"));
  EXPECT_THAT(files(), testing::ElementsAre(testing::Pair("plenum-1.journal", "mine")));
}

TEST_F(Resumed, OtherArgumentsProgramsAndFormatsAreRefusedAndLeftAlone) {
  ASSERT_EQ(run(scenario(0, "", "throw")).status, 1);
  Job other = scenario(2);
  other.command.back() = "1";
  expect_refusal(other, 2, R"(the arguments ["3", "30", "0"], and this one has ["3", "30", "1"])");
  Job ep = scenario(0);
  ep.command = {program("plenum-ep")};
  expect_refusal(ep, 2, "of the program 'resume-scenario', and this is 'plenum-ep'");

  const auto [name, bytes] = *files().begin();
  std::ofstream(state / name) << bytes.substr(0, 8) << std::string("\2\0\0\0\xfd\xff\xff\xff", 8) << bytes.substr(16);
  expect_refusal(scenario(0, "resume=force"), 2, name + " has format version 2");
  std::ofstream(state / name) << bytes;

  other.options += " resume=FORCE";
  EXPECT_THAT(run(other).out, HasSubstr("with 30 tasks run"));
}

TEST_F(Resumed, NeverStartsAfreshAndAJobThatDidNothingIsInNoOnesWay) {
  Job mistaken = scenario(0);
  mistaken.command.pop_back();
  ASSERT_EQ(run(mistaken).status, 2);
  ASSERT_THAT(run(scenario(0, "", "throw")).err, HasSubstr("it went wrong"));
  EXPECT_THAT(run(scenario(0, "resume=never")).out, HasSubstr("with 135 tasks run"));
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(Resumed, Sigusr1SavesAndASecondJobIsRefusedMeanwhile) {
  RunningJob job(under_plenum_run(scenario(3, "servers=2 embed=true", "hang")));
  job.wait_for_output("hanging");
  const Outcome second = run(scenario(0));
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("another job is using the checkpoint directory"));
  kill(job.pid(), SIGUSR1);
  job.wait_for_output("saved the job's state");
  job.kill();
  job.wait();
  EXPECT_THAT(run(scenario(2)).out, HasSubstr("right, from step 2 with 30 tasks run"));
}

TEST_F(Resumed, SigtermSavesBeforeTheJobEnds) {
  for (const Job& first : {scenario(0, "", "hang"), under_plenum_run(scenario(3, "servers=1", "hang"))}) {
    RunningJob job(first);
    job.wait_for_output("hanging");
    kill(job.pid(), SIGTERM);
    EXPECT_EQ(job.wait().status, 128 + SIGTERM);
    EXPECT_THAT(run(scenario(2)).out, HasSubstr("right, from step 2 with 30 tasks run"));
  }
}

TEST_F(Resumed, AJobThatFinishesWhileItIsStoppedHasSucceeded) {
  const Scratch tools;
  // It is slow to pass SIGTERM on, as Open MPI's is by default.
  std::ofstream(tools / "mpirun")
      << "#!/bin/bash\n[[ $1 == --version ]] && exit\n\"${@:3}\" &\ntrap 'kill -USR1 $!; touch "
         "\"$MISHAP_FILE\"' USR1\ntrap : TERM\nwhile kill -0 $! 2>/dev/null; do wait; done\n";
  fs::permissions(tools / "mpirun", fs::perms::owner_all);
  Job lingering = scenario(1, "", "linger", 3);
  lingering.environment.push_back("MISHAP_FILE=" + tools / "go");
  RunningJob job(under_plenum_run(lingering, {"--mpirun", tools / "mpirun"}));
  job.wait_for_output("lingering");
  kill(job.pid(), SIGTERM);
  const Outcome outcome = job.wait();
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("right"));
}

TEST_F(Resumed, AFullDiskIsOneWarning) {
  Job job = scenario(0, "checkpoint_every=0");
  job.command.insert(job.command.begin(),
                     {"unshare", "--map-root-user", "--mount", "sh", "-c",
                      R"(mkdir "$0" && mount -t tmpfs -o size=4k none "$0" || exit 77; exec "$@")", state});
  job.command.back() = "3000";
  if (run({.command = {"unshare", "--map-root-user", "--mount", "true"}}).status != 0) GTEST_SKIP() << "cannot mount";
  const Outcome outcome = run(job);
  EXPECT_THAT(outcome.out, HasSubstr("right")) << outcome;
  EXPECT_THAT(outcome.err, testing::MatchesRegex("[^\n]*No space left on device; the job goes on[^\n]*\n"));
}

TEST_F(Resumed, ALostProcessIsRestartedButAFailureIsNot) {
  const Words flags{"--restarts", "2", "--json"};
  Job lost = scenario(3, "checkpoint_every=0 resume=never", "hang");
  RunningJob job(under_plenum_run(lost, {"--restarts", "1"}));
  job.wait_for_output("hanging");
  kill(job.pid(), SIGUSR1);
  job.wait_for_output("saved the job's state");
  for (const pid_t process : job.processes()) {
    if (read_file(fmt::format("/proc/{}/comm", process)) != "resume-scenario\n") continue;
    kill(process, SIGKILL);
    break;
  }
  EXPECT_THAT(job.wait_for_output("resuming from"), HasSubstr("the job has lost a process; starting it again on 3"));
  job.kill();
  job.wait();

  const Outcome failed = run(under_plenum_run(scenario(3, "", "throw"), flags));
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.out, testing::ContainsRegex(R"("restarts": ?0)"));
  const Outcome hopeless = run(under_plenum_run(scenario(3, "resume=never", "die"), flags));
  EXPECT_EQ(hopeless.status, 128 + SIGKILL);
  EXPECT_THAT(hopeless.out, testing::ContainsRegex(R"("restarts": ?2)"));
}

/// They fail only when they print their results.
TEST_F(Resumed, ThePoolsAppsNeedOnlyTheOption) {
  for (const Words& app :
       {Words{program("plenum-ep")}, {program("plenum-uts")}, {program("plenum-matmul"), "--size", "600"}}) {
    Job job = scenario(2, "servers=2 embed=true"), failing = scenario(0);
    job.command = app;
    job.command.emplace_back("--json");
    failing.command = {"sh", "-c", R"(exec "$@" >/dev/full)", "sh"};
    failing.command.insert(failing.command.end(), job.command.begin(), job.command.end());
    ASSERT_EQ(run(failing).status, 1) << app[0];
    const Outcome outcome = run(job);
    EXPECT_TRUE(outcome.json()["verified"].boolean()) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("finished tasks of"));
  }
}

TEST_F(Resumed, TheStencilsGoOnFromASnapshot) {
  for (const char* app : {"plenum-jacobi", "plenum-heat"}) {
    Job job = scenario(3, "checkpoint_every=0 servers=2 embed=true"), failing = scenario(0, "checkpoint_every=0");
    job.command = {program(app), "--size", "20", "--iterations", "51", "--json"};
    failing.command = {"sh", "-c", R"(exec "$@" >/dev/full)", "sh"};
    failing.command.insert(failing.command.end(), job.command.begin(), job.command.end());
    ASSERT_EQ(run(failing).status, 1) << app;
    const app::Json resumed = run(job).json(), unbroken = run({.command = job.command}).json();
    EXPECT_GT(resumed["restarted_at"].count(), 0U) << app;
    EXPECT_EQ(resumed["checksum"], unbroken["checksum"]) << app;
  }
}

TEST_F(Resumed, StateOfFormat1StillResumes) {
  fs::copy(source_file("tests/resume/data/format-1"), state);
  const Outcome outcome = run(scenario(3, "resume=force"));
  EXPECT_THAT(outcome.out, HasSubstr("right, from step 1 with 30 tasks run")) << outcome;
}

TEST_F(Resumed, ProgramsInCAndFortranGoOnToo) {
  for (const char* name : {"resume-steps-c", "resume-steps-fortran"}) {
    if (!fs::exists(program(name))) GTEST_SKIP() << "there is no Fortran compiler";
    Job job = scenario(0, "checkpoint_every=0");
    job.command = {program(name)};
    EXPECT_EQ(run(job).status, 1) << name;
    EXPECT_EQ(run(job).out, "81\n") << name;
  }
}

TEST_F(Resumed, TheManualsExampleRuns) {
  const std::string manual = read_file(source_file("docs/resuming.md"));
  const std::size_t start = manual.find("```cpp\n") + 7;
  EXPECT_THAT(read_file(source_file("apps/examples/resume.cpp")),
              HasSubstr(manual.substr(start, manual.find("```", start) - start)));
  Job job = scenario(3, "checkpoint_every=0 servers=2 embed=true");
  job.command = {program("example-resume")};
  EXPECT_EQ(run(job).out, "the height is 50\n");
  EXPECT_THAT(files(), IsEmpty());
}

}  // namespace
}  // namespace plenum::test
