#include "jobs.hpp"
#include "plenum/trace.hpp"

namespace plenum::trace::test {
namespace {

struct CountedLayout {
  const char* name;
  int ranks;
  const char* options;
  int managers;
  const char* transport = "memory";
};

Json contract_keys(const Json& summary) {
  Json objects = Json::array();
  for (const Json& object : summary["objects"].items()) {
    if (object["path"].text() == "right/secret") continue;
    Json kept = Json::object();
    for (const char* key : {"path", "reads", "writes", "local", "intra_group", "inter_group"})
      kept.set(key, object[key]);
    objects.push(kept);
  }
  return objects;
}

Json announced(const std::string& output) { return Json::parse(output.substr(0, output.find("\nready"))); }

std::string layout_name(const testing::TestParamInfo<CountedLayout>& info) { return info.param.name; }

class OnOneNode : public testing::TestWithParam<CountedLayout> {};

TEST_P(OnOneNode, CountsAreExactLiveInPlaceAndOffline) {
  const CountedLayout& layout = GetParam();
  const Scratch scratch;
  const std::string directory = scratch / "traces";
  RunningJob job({.command = {program("traced-job"), "known-counts", scratch / "release"},
                  .ranks = layout.ranks,
                  .options = std::string(layout.options) + " trace=" + directory,
                  .transport = layout.transport});
  const Json told = announced(job.wait_for_output("\nready"));
  const Json expected = told["expected"];
  EXPECT_EQ(told["seen"], expected);
  const Json live = tool_json({"summary", directory});
  EXPECT_TRUE(live["running"].boolean() && !live["complete"].boolean());
  EXPECT_EQ(contract_keys(live), expected);

  RunningJob watcher({.command = {program("plenum-trace"), "watch", directory, "--interval", "50ms", "--json"}});
  watcher.wait_for_output("\"running\":true");
  overwrite(scratch / "release", "");
  const Outcome outcome = job.wait();
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(contract_keys(watcher.wait().json()["snapshots"].items().back()), expected);

  const Json offline = tool_json({"summary", directory});
  EXPECT_TRUE(offline["complete"].boolean()) << offline["problems"];
  EXPECT_EQ(offline["dropped"].count(), 0U);
  EXPECT_EQ(contract_keys(offline), expected);
  EXPECT_EQ(offline["regions"].items().at(0)["name"].text(), "fill <\"the\">\ntable");
  EXPECT_EQ(tool_json({"summary", directory}, {.ranks = 2}), offline);

  Trace trace = Trace::open({directory});
  EXPECT_EQ(trace.summary().run.managers, layout.managers);
  EXPECT_LT(std::chrono::nanoseconds(trace.summary().end_ns), outcome.elapsed);
  expect_sound_times(trace);
  const bool logs = trace.summary().run.mode == Mode::events;
  EXPECT_EQ(counts_of(scan_all(trace), trace.summary().objects), logs ? counts_of(trace.summary()) : Counts{});
}

INSTANTIATE_TEST_SUITE_P(
    TracedJob, OnOneNode,
    testing::Values(CountedLayout{"Alone", 0, "", 1}, CountedLayout{"OneDomainSummary", 3, "trace_mode=summary", 1},
                    CountedLayout{"OneTracer", 6, "servers=2 tracers=1", 1},
                    CountedLayout{"SpareTracerSummary", 7, "servers=2 tracers=3 trace_mode=summary", 2},
                    CountedLayout{"ManagerThreads", 4, "servers=3 tracers=2 embed=true", 2, "tcp"}),
    layout_name);

class OnSeparateDisks : public testing::TestWithParam<CountedLayout> {};

TEST_P(OnSeparateDisks, EachManagerWritesToItsOwnAndCountsAreExact) {
  const CountedLayout& layout = GetParam();
  const Scratch disks;
  const std::string directory = disks / "local/traces";
  const Job readers{.ranks = 3, .transport = "nodes", .disks = disks.path()};
  const Outcome outcome = plenum::test::run({.command = {program("traced-job"), "known-counts"},
                                             .ranks = layout.ranks,
                                             .options = std::string(layout.options) + " trace=" + directory,
                                             .transport = "nodes",
                                             .disks = disks.path()});
  if (outcome.status == skipped) GTEST_SKIP() << outcome.err;
  ASSERT_EQ(outcome.status, 0) << outcome;
  const Json expected = announced(outcome.out)["expected"];
  EXPECT_EQ(announced(outcome.out)["seen"], expected);

  std::set<std::string> written;
  for (const auto& file : files_under(disks.path())) {
    written.insert(file.lexically_relative(disks.path()).begin()->string() + " " +
                   file.parent_path().filename().string());
  }
  std::set<std::string> own;
  std::vector<std::string> folders{"summary"};
  for (int m = 0; m < layout.managers; ++m) {
    own.insert("node" + std::to_string(m) + " manager-" + std::to_string(m));
    folders.push_back(disks / ("node" + std::to_string(m) + "/traces"));
  }
  EXPECT_EQ(written, own);

  const Json in_place = tool_json({"summary", directory}, readers);
  EXPECT_TRUE(in_place["complete"].boolean()) << in_place["problems"];
  EXPECT_EQ(contract_keys(in_place), expected);
  EXPECT_EQ(tool_json(folders), in_place);
  EXPECT_TRUE(tool_json({"gather", directory, "-o", disks / "gathered"}, readers)["complete"].boolean());
  EXPECT_EQ(tool_json({"summary", disks / "gathered"}), in_place);
  Trace trace = Trace::open({disks / "gathered"});
  expect_sound_times(trace);
}

INSTANTIATE_TEST_SUITE_P(TracedJob, OnSeparateDisks,
                         testing::Values(CountedLayout{"ManagerOnEach", 3, "", 3},
                                         CountedLayout{"Relays", 3, "tracers=1 embed=true", 1},
                                         CountedLayout{"RelayToATracerSummary", 6, "tracers=2 trace_mode=summary", 2}),
                         layout_name);

TEST(TracedJob, AGrantNeverPrecedesTheUnlockThatCausedIt) {
  for (const char* transport : {"memory", "nodes"}) {
    const Scratch scratch;
    const Outcome outcome = plenum::test::run({.command = {program("traced-job"), "contended-lock"},
                                               .ranks = 4,
                                               .options = "trace=" + scratch / "traces",
                                               .transport = transport});
    if (outcome.status == skipped) GTEST_SKIP() << outcome.err;
    ASSERT_EQ(outcome.status, 0) << outcome;
    Trace trace = Trace::open({scratch / "traces"});
    std::vector<Event> holds = scan_all(trace, {.kinds = kinds_of(Kind::lock_hold)});
    ASSERT_EQ(holds.size(), 800U);
    std::sort(holds.begin(), holds.end(), [](const Event& a, const Event& b) { return a.time_ns < b.time_ns; });
    for (std::size_t i = 1; i < holds.size(); ++i) {
      ASSERT_GE(holds[i].time_ns - holds[i].duration_ns, holds[i - 1].time_ns) << "hold " << i << " over " << transport;
    }
  }
}

TEST(TracedJob, SampledSharesAgreeWithTheProgramsOwnClock) {
  const Scratch scratch;
  const Outcome outcome =
      plenum::test::run({.command = {program("traced-job"), "uneven-work"},
                         .ranks = 2,
                         .options = "trace_mode=sample trace_interval=4ms trace=" + scratch / "traces"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  const TraceSummary summary = read_trace_summary({scratch / "traces"}, {.ranks = "0"});
  const StateShare& barrier = summary.ranks.at(0).states.at(0);
  EXPECT_EQ(barrier.state, "barrier");
  EXPECT_LT(barrier.error, 0.15);
  // One run in a hundred may miss the stated error, but only one in millions twice that.
  EXPECT_NEAR(barrier.share, outcome.json().number(), 2 * barrier.error);
}

TEST(TracedJob, RecordsTasksCopiesAndMemory) {
  const Scratch scratch;
  const Outcome outcome =
      plenum::test::run({.command = {program("traced-job"), "every-kind"},
                         .ranks = 2,
                         .options = "servers=2 embed=true cache=256KiB trace=" + scratch / "traces"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  Trace trace = Trace::open({scratch / "traces"});
  std::map<Kind, std::uint64_t> bytes;
  std::map<Kind, std::uint64_t> spans;
  std::set<std::int64_t> tasks;
  for (const Event& event : scan_all(trace)) {
    bytes[event.kind] += event.bytes;
    spans[event.kind] += event.span;
    if (event.kind != Kind::get || event.task == no_task) continue;
    EXPECT_EQ(event.offset, event.task * sizeof(double));
    tasks.insert(event.task);
  }
  EXPECT_EQ(tasks.size(), 500U);
  EXPECT_EQ(spans[Kind::chunk_committed], 500U);
  EXPECT_GE(spans[Kind::chunk], 500U);
  EXPECT_EQ(bytes[Kind::home_alloc], 1U << 20);
  EXPECT_EQ(bytes[Kind::home_free], 1U << 20);
  EXPECT_GE(bytes[Kind::copy_fetch], 2U << 20);
  EXPECT_EQ(bytes[Kind::copy_alloc], bytes[Kind::copy_free]);
  const CopySummary copy = read_trace_summary({scratch / "traces"}).object("table").copies.at(1);
  EXPECT_GT(copy.evictions, 0U);
  EXPECT_GT(copy.invalidations, 0U);
}

TEST(TracedJob, CanRunTheToolFromOneOfItsRanks) {
  const Scratch scratch;
  const Outcome outcome =
      plenum::test::run({.command = {program("traced-job"), "calls-the-tool", program("plenum-trace")},
                         .ranks = 2,
                         .options = "trace=" + scratch / "traces"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(outcome.json()["running"].boolean());
}

TEST(TracedJob, RecordsOnlyWhatTheFiltersChoose) {
  const Scratch scratch;
  const Outcome outcome = plenum::test::run(
      {.command = {program("traced-job"), "known-counts"},
       .ranks = 3,
       .options = "Trace_Objects='tab*, nothing' trace_kinds=Writes trace_ranks=1-2 trace=" + scratch / "traces"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  const TraceSummary summary = read_trace_summary({scratch / "traces"});
  EXPECT_TRUE(summary.complete);
  EXPECT_EQ(summary.objects.size(), 1U);
  EXPECT_EQ(summary.kinds, (std::map<std::string, std::uint64_t>{{"put", 200}, {"rank_begin", 4}, {"rank_end", 4}}));
  EXPECT_THAT(summary.filters, HasSubstr("trace_ranks=1-2"));
}

TEST(TracedJob, RefusesADirectoryThatCannotBeWrittenWithOneMessage) {
  const Scratch scratch;
  overwrite(scratch / "file", "");
  const Outcome outcome = plenum::test::run({.command = {program("traced-job"), "known-counts"},
                                             .ranks = 4,
                                             .options = "servers=1 tracers=1 trace=" + scratch / "file/traces"});
  EXPECT_NE(outcome.status, 0);
  const std::string message = "cannot write to the trace directory " + scratch / "file/traces";
  EXPECT_THAT(outcome.err, HasSubstr(message));
  EXPECT_EQ(outcome.err.find(message), outcome.err.rfind(message));
}

}  // namespace
}  // namespace plenum::trace::test
