// Real jobs: a planted fault is the top finding, and healthy programs get none.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "support/job.hpp"

namespace plenum::test {
namespace {

// The line of programs.cpp that ends with this comment.
std::string line_of(const std::string& comment) {
  const std::string file = source_file("tests/analysis/programs.cpp"), text = read_file(file);
  const auto place = text.begin() + static_cast<std::ptrdiff_t>(text.find("// " + comment + '\n'));
  return "programs.cpp:" + std::to_string(std::count(text.begin(), place, '\n') + 1);
}

// Without their folders.
std::vector<std::string> lines_in(const app::Json& finding) {
  std::vector<std::string> lines;
  for (const app::Json& line : finding["where"].items())
    lines.push_back(line.text().substr(line.text().rfind('/') + 1));
  return lines;
}

// Four compute ranks, in one domain or in four.
class TracedJobs : public testing::TestWithParam<bool> {
 protected:
  Outcome trace(std::vector<std::string> command) {
    command.front() = program(command.front());
    Outcome job = run({.command = command,
                       .ranks = 4,
                       .options = "trace=" + scratch_ / "trace" + (GetParam() ? ",servers=4,embed=true" : "")});
    EXPECT_EQ(job.status, 0) << job;
    return job;
  }

  // Each as "kind object", the costliest first.
  std::vector<std::string> findings() {
    const Outcome tool = run({.command = {program("plenum-trace"), "diagnose", "--json", scratch_ / "trace"}});
    EXPECT_EQ(tool.status, 0) << tool;
    EXPECT_TRUE(tool.json()["complete"].boolean()) << tool;
    diagnosis = tool.json();
    std::vector<std::string> found;
    for (const app::Json& finding : diagnosis["findings"].items())
      found.push_back(finding["kind"].text() + ' ' + finding["object"].text());
    return found;
  }

  // Returns the top finding on the faulty program.
  app::Json check(const std::string& name, const std::string& expected) {
    trace({"plenum-faults", name, "--healthy"});
    EXPECT_THAT(findings(), testing::IsEmpty()) << diagnosis;
    trace({"plenum-faults", name});
    const std::vector<std::string> found = findings();
    EXPECT_THAT(found.empty() ? "nothing" : found.front(), testing::MatchesRegex(expected)) << diagnosis;
    return diagnosis["findings"].items().at(0);
  }

  app::Json diagnosis;

 private:
  Scratch scratch_;
};

INSTANTIATE_TEST_SUITE_P(In, TracedJobs, testing::Bool(),
                         [](const auto& several) { return several.param ? "FourDomains" : "OneDomain"; });

TEST_P(TracedJobs, FalseSharing) {
  const app::Json finding = check("false_sharing", "false_sharing grid");
  EXPECT_EQ(finding["block"], app::Json::parse("[16, 512]"));
  EXPECT_TRUE(GetParam() || finding["estimated"].boolean());
}

TEST_P(TracedJobs, PingPong) { check("ping_pong", "ping_pong sums"); }
TEST_P(TracedJobs, HotElement) { check("hot_spot", "hot_spot tally"); }
TEST_P(TracedJobs, HotHome) { check("hot_home", "hot_spot grid"); }
TEST_P(TracedJobs, LockContention) { check("lock_contention", "lock_contention log"); }

TEST_P(TracedJobs, BadGrouping) {
  EXPECT_EQ(check("bad_grouping", "bad_grouping (east|west)/table")["groups"], app::Json::parse("[[0, 1], [2, 3]]"));
}

TEST_P(TracedJobs, Imbalance) { EXPECT_EQ(check("imbalance", "imbalance world")["ranks"], app::Json::parse("[1]")); }
TEST_P(TracedJobs, LongTask) { check("long_task", "imbalance .*pool.*"); }
TEST_P(TracedJobs, SlowWorker) {
  EXPECT_EQ(check("straggler", "straggler .*pool.*")["ranks"], app::Json::parse("[1]"));
}
TEST_P(TracedJobs, SlowRank) { EXPECT_EQ(check("slow_rank", "straggler world")["ranks"], app::Json::parse("[1]")); }

TEST_P(TracedJobs, AStencilOnSlabs) {
  const app::Json finding = check("stencil", "bad_layout (even|odd)");
  EXPECT_EQ(finding["cuts"], app::Json::parse("[[], [32], [32]]"));
  EXPECT_THAT(finding["advice"].text(), testing::HasSubstr("Layout<3>{.cuts = {{{}, {32}, {32}}}}"));
  EXPECT_THAT(lines_in(finding), testing::UnorderedElementsAre(line_of("stencil reads"), line_of("stencil writes")));
}

TEST_P(TracedJobs, APageRankByElements) {
  EXPECT_THAT(lines_in(check("page_rank", "fine_grained ranks")), testing::ElementsAre(line_of("page_rank")));
}

TEST_P(TracedJobs, ARankThatIsSlowInOnePhaseOfTen) {
  const app::Json finding = check("uneven", "imbalance world");
  EXPECT_EQ(finding["ranks"], app::Json::parse("[1]"));
  EXPECT_EQ(lines_in(finding).at(0), line_of("uneven"));
}

TEST_P(TracedJobs, ALateSender) {
  const app::Json finding = check("late_sender", "mpi_wait MPI_Recv");
  EXPECT_EQ(finding["ranks"], app::Json::parse("[0, 2]"));
  EXPECT_THAT(lines_in(finding), testing::ElementsAre(line_of("late_sender receives"), line_of("late_sender sends")));
  const app::Json in_mpi = diagnosis["time"].items().back();
  EXPECT_EQ(in_mpi["activity"].text(), "mpi");
  EXPECT_GT(in_mpi["share"].number(), 0.1);
  EXPECT_FALSE(in_mpi["unexplained"].boolean());
}

TEST_P(TracedJobs, ACounterThatDealsOutWorkIsPointedToThePool) {
  const app::Json finding = check("tickets", "hot_spot next");
  EXPECT_THAT(finding["advice"].text(), testing::HasSubstr("`Pool`"));
  EXPECT_THAT(lines_in(finding), testing::ElementsAre(line_of("tickets")));
}

TEST_P(TracedJobs, TasksThatRunAwayFromTheirData) {
  const app::Json finding = check("wandering_tasks", "bad_layout table");
  EXPECT_THAT(finding["advice"].text(), testing::HasSubstr("Pool::bind"));
  EXPECT_THAT(lines_in(finding).at(0),
              testing::AnyOf(line_of("wandering_tasks reads"), line_of("wandering_tasks writes")));
}

TEST_P(TracedJobs, TheAppsRaiseNoAlarm) {
  for (const auto& command :
       std::vector<std::vector<std::string>>{{"plenum-jacobi", "--size", "203", "--iterations", "200"},
                                             {"plenum-ep", "--class", "S"},
                                             {"plenum-heat", "--size", "48"},
                                             {"plenum-fock"},
                                             {"plenum-matmul", "--size", "400"}}) {
    trace(command);
    EXPECT_THAT(findings(), testing::IsEmpty()) << command.front() << diagnosis;
  }
}

TEST_P(TracedJobs, EachFixOfTheTutorialRemovesItsFinding) {
  const std::string answer = "heat lost: 101940.1,";
  EXPECT_THAT(trace({"example-tutorial", "0"}).out, testing::StartsWith(answer));
  EXPECT_EQ(findings().at(0), "ping_pong lost");
  EXPECT_THAT(trace({"example-tutorial", "1"}).out, testing::StartsWith(answer));
  EXPECT_THAT(findings(), testing::ElementsAre("false_sharing rods"));
  EXPECT_THAT(trace({"example-tutorial", "2"}).out, testing::StartsWith(answer));
  EXPECT_THAT(findings(), testing::IsEmpty()) << diagnosis;
}

TEST(RunningJobs, GiveViewsAndAReportOfWhatTheyHaveDoneSoFar) {
  const Scratch scratch;
  RunningJob job({.command = {program("plenum-faults"), "endless", "--steps", "4000"},
                  .ranks = 2,
                  .options = "trace=" + scratch / "trace"});
  job.wait_for_output("swept");
  const auto ask = [&](std::vector<std::string> words) {
    words.insert(words.begin(), program("plenum-trace"));
    words.insert(words.end(), {"--json", scratch / "trace"});
    const Outcome tool = run({.command = words});
    EXPECT_THAT(tool.json()["notes"].dump(), testing::HasSubstr("still running")) << tool;
    return tool.json();
  };
  EXPECT_EQ(ask({"history", "--object", "grid", "--rank", "1", "--kind", "writes"})["events"].items().size(), 4000);
  EXPECT_EQ(ask({"report", "-o", scratch / "report.html"})["findings"].count(), 1);
  EXPECT_THAT(read_file(scratch / "report.html"), testing::HasSubstr(R"("kind":"false_sharing","object":"grid")"));
}

TEST(Tool, AMistypedSubcommandGetsTheList) {
  const Outcome tool = run({.command = {program("plenum-trace"), "sumary", "traces"}});
  EXPECT_EQ(tool.status, 2) << tool;
  EXPECT_THAT(tool.err, testing::AllOf(testing::HasSubstr("'sumary'"), testing::HasSubstr("summary")));
}

}  // namespace
}  // namespace plenum::test
