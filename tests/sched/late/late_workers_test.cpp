// Real jobs that are joined by spawned workers and by daemons'.

#include "../settings.hpp"
#include "fixture.hpp"
#include "sched/link/frames.hpp"

#include <csignal>
#include <fstream>
#include <list>

namespace plenum::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Daemons : public LateWorkers {
 protected:
  RunningJob& start(const std::string& name, const Words& flags, const std::string& most_load = "1e6") {
    Job daemon = job({"plenum-worker", "--name", name, "--workers", "2", "--max-load", most_load});
    daemon.command.insert(daemon.command.end(), flags.begin(), flags.end());
    daemons.emplace_back(with_one_output(daemon)).wait_for_output("offers");
    return daemons.back();
  }

  std::list<RunningJob> daemons;
};

TEST_F(LateWorkers, SpawnedOnesGiveTheSameBitsThoughSomeAreLost) {
  const std::string bits = bits_alone();
  EXPECT_EQ(output_of(job({"sched_grower", "mixed", "3", "0", "2", "1"})), "3 joined\n" + bits);
  EXPECT_EQ(output_of(job({"sched_grower", "mixed", "3", "0", "3", "2"}, 4, "servers=2")), "3 joined\n" + bits);
}

TEST_F(LateWorkers, ThatSendNonsenseAreDroppedAndTheJobGoesOn) {
  const Outcome outcome = run(job({"sched_grower", "babble", "2", "0", "2", "0"}, 2));
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.out, "2 joined\n" + bits_alone());
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("a spawned worker sent nonsense: a message is not for its server"),
                                          HasSubstr("a spawned worker sent nonsense: a message is of no known kind")));
}

TEST_F(LateWorkers, MayBeAskedForInMidRunAndKnowTheProgramsJobsWithoutRepeatingItsStart) {
  Job greeter = job({"sched_grower", "greet", "0"}, 2);
  greeter.environment.push_back("DIARY=" + scratch / "diary");
  EXPECT_THAT(output_of(greeter), HasSubstr("hello from spawned worker 2!"));
  EXPECT_EQ(read_file(scratch / "diary"), "started\nstarted\n");
  EXPECT_EQ(run(job({"plenum-primes", "--digits", "7", "--spawn", "1", "--json"})).json()["primes"].count(), 664579);
}

TEST_F(LateWorkers, ThatCallExitDoNotWriteOutTheProgramsBuffersAgain) {
  Job quitter = job({"sched_grower", "exit"});
  quitter.environment.push_back("DIARY=" + scratch / "diary");
  EXPECT_THAT(run(quitter).err, HasSubstr("a spawned worker exited with status 3"));
  EXPECT_EQ(read_file(scratch / "diary.late"), "buffered\n");
}

TEST_F(LateWorkers, MisuseIsNamed) {
  for (const auto& [scenario, hint] :
       {std::pair("misnamed", "did you mean 'wave'"), std::pair("mistyped", "type of result")}) {
    const Outcome outcome = run(job({"sched_grower", scenario}));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(hint));
  }
  EXPECT_THAT(output_of(job({"sched_grower", "labelled"})),
              HasSubstr("1000 failed, 1000 untouched; 0: it is bound to the label"));
}

TEST_F(LateWorkers, TheRegistrySkipsBadEntriesAndMustBeTheUsersOwn) {
  registry.advertise({{"good", 2, 100, {"a", "b"}}, 4, 1 << 30, "build"});
  const std::string fields = "Free = 1\r\nspeed=1\r\ncores=1\r\nmemory=1\r\n";
  std::ofstream(registry.path() / "typed.machine") << fields << "expires=9000000000\r\n";
  std::ofstream(registry.path() / "stale.machine") << fields << "expires=1\r\n";
  std::ofstream(registry.path() / "broken.machine") << "\x01garbage";
  const Outcome listed = run(job({"plenum-worker", "list", "--json"}));
  ASSERT_EQ(listed.json()["machines"].items().size(), 2) << listed;
  EXPECT_EQ(listed.json()["machines"].items()[0]["labels"], app::Json(Words{"a", "b"}));
  EXPECT_THAT(listed.err, testing::AllOf(HasSubstr("stale.machine': it expired"), HasSubstr("broken.machine")));

  fs::permissions(registry.path(), fs::perms::group_write, fs::perm_options::add);
  const Outcome refused = run(job({"plenum-worker", "list"}));
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("can be written by others"));
}

/// PLENUM_FAULT_RUNS asks for more runs.
TEST_F(Daemons, OnOtherNodesJoinBesideSpawnedWorkersAndGiveTheSameBits) {
  const std::string bits = bits_alone();
  for (std::uint64_t seed = 0; seed < setting("PLENUM_FAULT_RUNS", 1); ++seed) {
    Job on_nodes = job({"plenum-worker", program("sched_grower"), "mixed", "2", "2", "3", std::to_string(seed)}, 3);
    on_nodes.command.insert(on_nodes.command.begin(), source_file("tests/sched/late/on-nodes"));
    on_nodes.options = "lease=4s";
    on_nodes.transport = "nodes";
    const Outcome outcome = run(on_nodes);
    if (outcome.status == 77) GTEST_SKIP() << outcome.err;
    EXPECT_EQ(outcome.status, 0);
    // One that was frozen may come again.
    EXPECT_THAT(outcome.out, testing::AnyOf("4 joined\n" + bits, "5 joined\n" + bits, "6 joined\n" + bits))
        << "seed " << seed << outcome;
    fs::remove(registry.path() / "ended");
  }
}

TEST_F(Daemons, ServeOneJobAfterAnotherAndNameATaskThatCrashesOrHangs) {
  start("lab", {"--label", "gpu,big", "--plugin", WAVE_PLUGIN});
  EXPECT_EQ(output_of(job({"sched_grower", "crash"})), "1 failed, 1 untouched; 555: 2 workers died while running it\n");
  EXPECT_THAT(output_of(job({"sched_grower", "hang"})), HasSubstr("1 failed, 1 untouched; 555: it ran for longer"));
}

TEST_F(Daemons, HandBackTheirWorkOnSigtermAndAnotherTakesItUp) {
  RunningJob& first = start("first", {"--label", "gpu", "--allow-shipped-code"});
  RunningJob grower(job({"sched_grower", "stuck"}));
  grower.wait_for_output("one has arrived");
  start("second", {"--label", "gpu", "--allow-shipped-code"});
  kill(first.pid(), SIGTERM);
  EXPECT_EQ(first.wait().status, 0);
  EXPECT_FALSE(fs::exists(registry.path() / "first.machine"));
  EXPECT_THAT(grower.wait().out, HasSubstr("0 failed, 0 untouched"));
}

TEST_F(Daemons, DeclineWithTheReason) {
  start("wary", {"--label", "gpu"});
  start("loaded", {"--label", "gpu", "--allow-shipped-code"}, "0");
  EXPECT_THAT(
      output_of(job({"sched_grower", "labelled"})),
      testing::AllOf(HasSubstr("wary declined: it lacks the job's plugin"), HasSubstr("loaded declined: its load is")));
  const Outcome required = run(job({"sched_grower", "greet", "1"}));
  EXPECT_EQ(required.status, 1);
  EXPECT_THAT(required.err, testing::ContainsRegex("requires a late worker.*wary declined: unknown job 'greet'"));
  EXPECT_THAT(run(job({"plenum-worker", "--name", "wary"})).err, HasSubstr("running already"));
}

TEST_F(Daemons, LikeSpawnedWorkersRunNoOtherBuildOfAPluginThanTheMembersDo) {
  start("lab", {"--label", "gpu", "--allow-shipped-code"});
  for (const char* scenario : {"labelled", "spawned"}) {
    fs::copy_file(WAVE_PLUGIN, scratch / "wave.so", fs::copy_options::overwrite_existing);
    Job grower = with_one_output(job({"sched_grower", scenario}));
    grower.environment.insert(grower.environment.end(), {"WAVE_PLUGIN=" + scratch / "wave.so", "REBUILD_PLUGIN=1"});
    EXPECT_THAT(run(grower).out, HasSubstr("wave.so' has changed or gone since the job loaded it")) << scenario;
  }
}

TEST_F(Daemons, DeclineAnotherProtocolAndADamagedRequest) {
  RunningJob& daemon = start("lab", {"--allow-shipped-code"});
  sched::write_record(registry.path() / "lab@1.request", {{"protocol", "999"}});
  daemon.wait_for_output("the job speaks protocol '999'");
  sched::write_record(registry.path() / "lab@2.request",
                      {{"protocol", std::to_string(sched::protocol_version)}, {"guest", "1"}});
  EXPECT_THAT(daemon.wait_for_output("no line 'addresses='"), testing::Not(HasSubstr("starts a worker")));
}

TEST_F(Daemons, StopServingARegistryThatOthersCanWrite) {
  RunningJob& daemon = start("lab", {"--allow-shipped-code"});
  const fs::path request = registry.path() / "lab@1.request";
  fs::permissions(registry.path(), fs::perms::others_write, fs::perm_options::add);
  daemon.wait_for_output("cannot be trusted");
  sched::write_record(request, {});
  fs::permissions(request, fs::perms::others_write, fs::perm_options::add);
  fs::permissions(registry.path(), fs::perms::owner_all);
  EXPECT_THAT(daemon.wait_for_output("others can read or write it"), testing::Not(HasSubstr("starts a worker")));
}

TEST_F(Daemons, OneThatDiesInItsHandshakeHarmsNoOne) {
  RunningJob& doomed = start("doomed", {"--allow-shipped-code"});
  RunningJob primes(job({"plenum-primes", "--daemons", "2", "--json"}));
  doomed.wait_for_output("starts a worker");
  doomed.kill();
  const Outcome outcome = primes.wait();
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(outcome.json()["verified"].boolean());
}

}  // namespace
}  // namespace plenum::test
