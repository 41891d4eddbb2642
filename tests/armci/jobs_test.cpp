#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <plenum/trace.hpp>

#include "support/job.hpp"

namespace plenum::test {
namespace {

using testing::HasSubstr;

constexpr const char* two_domains = "servers=2,embed=true";

struct Mistake {
  const char* name;
  std::vector<const char*> words;
  int status = 2;
};

void expect_end(const Mistake& mistake, const char* options) {
  const Outcome outcome = run({.command = {program("armci-scenario"), mistake.name},
                               .ranks = 2,
                               .options = options,
                               .timeout = std::chrono::seconds(9)});  // less than a lease
  EXPECT_EQ(outcome.status, mistake.status) << mistake.name << outcome;
  EXPECT_EQ(outcome.out, "") << mistake.name;
  for (const char* word : mistake.words) EXPECT_THAT(outcome.err, HasSubstr(word)) << mistake.name;
}

TEST(ArmciJob, RunsInSeveralDomainsHoweverItStartsAndEnds) {
  for (const char* way : {"plain", "funneled", "unfinished"}) {
    const Outcome outcome =
        run({.command = {program("armci-scenario"), way}, .ranks = 3, .options = two_domains, .transport = "tcp"});
    EXPECT_EQ(outcome.status, 0) << way << outcome;
    EXPECT_EQ(outcome.out, "done\n") << way;
    EXPECT_EQ(outcome.err, "") << way;
  }
}

TEST(ArmciJob, EndsAtABadAddress) {
  for (const Mistake& mistake : std::vector<Mistake>{
           {"stack", {"armci-scenario: rank 1: ARMCI_Get: the 8 bytes at 0x", "on rank 0 are outside any allocation"}},
           {"past-the-end", {"ARMCI_Put: the 16 bytes", "run 6 past the end of its allocation, which is 1000 bytes"}},
           {"strides-past-the-end", {"ARMCI_GetS: the 1032 bytes", "run 32 past"}},
           {"vector", {"ARMCI_PutV", "outside any allocation"}},
           {"wrong-owner", {"ARMCI_Get", "on rank 1", "that address is rank 0's"}},
           {"freed", {"ARMCI_Get", "outside any allocation"}},
           {"free-inside", {"ARMCI_Free: 0x", "is not the address"}},
           {"misaligned", {"ARMCI_Rmw", "not aligned"}},
       })
    expect_end(mistake, two_domains);
}

TEST(ArmciJob, EndsAtABadArgument) {
  for (const Mistake& mistake : std::vector<Mistake>{
           {"rank", {"ARMCI_Get: there is no rank 99: the job has ranks 0 to 1"}},
           {"negative", {"ARMCI_Put", "-8"}},
           {"type", {"ARMCI_Acc: there is no type 42"}},
           {"unmade-group", {"armci_msg_group_barrier", "never made"}},
           {"freed-group", {"armci_msg_group_barrier", "has been freed"}},
           {"group-rank", {"ARMCI_Group_create: there is no rank 99"}},
           {"operation", {"armci_msg_igop", "'mean'"}},
           {"mismatch", {"mismatched collective calls"}},
           {"mutex", {"ARMCI_Lock: there is no mutex 2 on rank 0, which created 2"}},
           {"unlock", {"ARMCI_Unlock", "does not hold mutex 1"}},
           {"early", {"ARMCI_Barrier: ARMCI is not running"}},
       })
    expect_end(mistake, "");
}

TEST(ArmciJob, EndsAtAnAllocationPastMemory) {
  for (const char* options : {"", two_domains})
    expect_end({"huge", {"ARMCI_Malloc", "8796093022208 bytes", "of memory left"}, 1}, options);
  expect_end({"vast", {"ARMCI_Malloc", "4611686018427387904 bytes", "larger than any memory"}, 1}, "");
}

TEST(ArmciJob, EndsEverywhereAtOneRanksError) {
  for (const char* options : {"", two_domains})
    expect_end({"error", {"rank 1: ARMCI_Error: the basis set is missing (code 17)"}, 17}, options);
}

TEST(ArmciJob, SetsNoRankAside) {
  EXPECT_EQ(run({.command = {program("armci-scenario"), "plain"}, .ranks = 2, .options = "servers=2"}).out, "done\n");
  expect_end({"plain", {"ARMCI_Init", "'survive'"}}, "survive=true");
}

TEST(DebiansGlobalArrays, WasCompiledForTheSameStructuresAndConstants) {
  if (!PLENUM_HAS_GA) GTEST_SKIP() << "Debian's Global Arrays is not installed for this MPI";
  const Outcome theirs = run({.command = {program("armci-mpi-layout")}});
  EXPECT_THAT(theirs.out, HasSubstr("sizeof(ARMCI_Group) = "));
  EXPECT_EQ(run({.command = {program("armci-layout")}}).out, theirs.out);
}

TEST(DebiansGlobalArrays, IsTracedUnderItsArraysNames) {
  if (!PLENUM_HAS_GA) GTEST_SKIP() << "Debian's Global Arrays is not installed for this MPI";
  const Scratch scratch;
  const std::string traces = scratch.path() / "traces";
  const Outcome outcome = run(
      {.command = {program("armci-ga")}, .ranks = 2, .options = std::string(two_domains) + ",trace='" + traces + "'"});
  ASSERT_EQ(outcome.status, 0) << outcome;

  const TraceSummary summary = read_trace_summary({traces});
  constexpr std::uint64_t tasks = 6 * 6 * 6;
  EXPECT_EQ(summary.object("counter").writes, tasks + 2);
  EXPECT_EQ(summary.object("fock").writes, tasks);
  EXPECT_GE(summary.object("density").reads, 2 * tasks);
  EXPECT_GT(summary.object("product").intra_group, 0U);
  EXPECT_EQ(summary.object("ranks 1/half fock").writes, tasks);

  for (const char* view : {"diagnose", "history", "usage"})
    EXPECT_EQ(run({.command = {program("plenum-trace"), view, traces}}).status, 0) << view;
}

}  // namespace
}  // namespace plenum::test
