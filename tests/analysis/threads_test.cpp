// Ranks whose threads wait at the same time.

#include <gmock/gmock.h>

#include <random>

#include "common/json.hpp"
#include "support/scratch.hpp"
#include "synthetic.hpp"
#include "trace/diagnose/diagnose.hpp"
#include "trace/export/export.hpp"
#include "trace/views/coverage.hpp"

namespace plenum::trace {
namespace {

constexpr std::int64_t ms = 1'000'000;

/// Two ranks in two domains, whose rows reach the trace a thread at a time, as they do from a manager.
struct ThreadedJob {
  explicit ThreadedJob(Mode mode = Mode::events) : job(scratch.path(), 2, 2, {.mode = mode}) {}

  void barrier(std::int64_t time_ns, std::array<std::int64_t, 2> waits_ns = {}) {
    for (const int rank : {0, 1}) rows.push_back({time_ns, waits_ns[rank], rank, Kind::barrier, job.world});
  }
  void add(std::uint32_t thread, Event event) {
    event.thread = thread;
    rows.push_back(event);
  }

  Trace& trace() {
    if (opened) return *opened;
    std::ranges::stable_sort(rows, {}, [](const Event& row) { return std::pair(row.thread, row.time_ns); });
    for (const Event& row : rows) {
      job.now(row.rank) = row.time_ns;
      job.span(row);
    }
    job.finish();
    return opened.emplace(Trace::open({scratch.path()}));
  }
  template <class Print>
  app::Json view(Print print) {
    std::string out;
    print(trace(), ViewRequest{.format = OutputFormat::json, .sink = [&](std::string_view piece) { out += piece; }});
    return app::Json::parse(out);
  }
  std::vector<Finding> findings() {
    Diagnoser diagnoser(trace().summary(), {});
    collect(trace(), {.columns = diagnoser.columns()}, diagnoser);
    return diagnoser.finish().findings;
  }

  test::Scratch scratch;
  Synthetic job;
  std::vector<Event> rows;
  std::optional<Trace> opened;
};

TEST(Coverage, CountsEachInstantOnce) {
  for (const std::size_t room : {16, 10'000}) {
    std::mt19937 random(1);
    Coverage coverage(room);
    std::vector<bool> covered(20'000);
    std::int64_t gained = 0;
    const auto gain = [&](std::int64_t from, std::int64_t to) { gained += to - from; };
    for (int i = 0; i < 1000; ++i) {
      const auto from = static_cast<std::int64_t>(random() % 19'000);
      const auto to = from + static_cast<std::int64_t>(random() % 30);
      std::fill(covered.begin() + from, covered.begin() + to, true);
      coverage.add(from, to, gain);
    }
    EXPECT_NEAR(gained, std::count(covered.begin(), covered.end(), true), room > 16 ? 0 : 2000);
    coverage.add(0, 20'000, gain);
    EXPECT_EQ(gained, 20'000);
  }
}

TEST(Threads, WaitsAtOneTimeCountOnce) {
  for (const Mode mode : {Mode::events, Mode::summary}) {
    ThreadedJob run(mode);
    const auto array = run.job.array("a", {8}, {8});
    for (std::uint32_t thread = 0; thread < 4; ++thread) run.add(thread, {70 * ms, 60 * ms, 0, Kind::get, array});
    run.barrier(100 * ms, {10 * ms, 0});
    const app::Json rank = run.view(print_usage)["ranks"].items().at(0);
    EXPECT_NEAR(rank["data_wait_seconds"].number(), 0.06, 1e-9);
    EXPECT_NEAR(rank["barrier_seconds"].number(), 0.01, 1e-9);
    EXPECT_NEAR(rank["utilisation"].number(), 0.3, 1e-6);
  }
}

TEST(Threads, AFaultCostsWhatOneThreadLoses) {
  for (const Mode mode : {Mode::events, Mode::summary}) {
    for (const std::int64_t wait_ns : {ms / 20, ms / 2}) {
      ThreadedJob run(mode);
      const auto variable = run.job.define({.type = ObjectType::variable, .path = "v"});
      for (std::int64_t step = 1; step <= 100; ++step) {
        for (std::uint32_t i = 0; i < 8; ++i)
          run.add(i / 2, {step * ms, wait_ns, static_cast<int>(i % 2), Kind::store, variable});
      }
      const std::vector<Finding> findings = run.findings();
      ASSERT_EQ(findings.size(), wait_ns == ms / 2 ? 1U : 0U);
      for (const Finding& finding : findings) EXPECT_NEAR(finding.cost_seconds, 0.05, 1e-9);
    }
  }
}

TEST(Threads, TheirWaitsMakeNoOtherRankLookSlow) {
  ThreadedJob run;
  const auto array = run.job.array("a", {8}, {8});
  const auto variable = run.job.define({.type = ObjectType::variable, .path = "news"});
  for (std::int64_t end = 10 * ms; end <= 500 * ms; end += 10 * ms) {
    for (std::uint32_t thread = 1; thread < 5; ++thread) run.add(thread, {end - ms, 4 * ms, 0, Kind::get, array});
    run.add(5, {end - 1, 10 * ms - 2, 0, Kind::wait, variable});
    run.barrier(end, {0, 4 * ms});
  }
  EXPECT_THAT(run.findings(), testing::IsEmpty());
}

TEST(Threads, TheirAccessesFallIntoTheRanksPhases) {
  ThreadedJob run;
  const auto array = run.job.array("a", {8}, {8});
  constexpr std::int64_t step = 100'000;
  for (std::int64_t end = step; end <= 500 * step; end += step) {
    for (const int rank : {0, 1})
      run.add(1, {end - step / 2 + rank, 0, rank, Kind::put, array, rank * std::uint64_t{32}, 8, 8});
    run.barrier(end, {step / 3, step / 3});
  }
  ASSERT_EQ(run.findings().size(), 1U);
  EXPECT_EQ(run.findings()[0].fault, Fault::false_sharing);
}

TEST(Threads, QueueForAMutexOnlyIfTheyWait) {
  for (const std::int64_t wait_ns : {std::int64_t{0}, ms}) {
    ThreadedJob run;
    const auto mutex = run.job.define({.type = ObjectType::mutex, .path = "m"});
    for (std::uint32_t turn = 1; turn <= 100; ++turn) {
      run.add(turn % 2, {turn * ms + 1, wait_ns, 0, Kind::lock_wait, mutex});
      // Where nobody waits, the other thread unlocks.
      run.add((turn + (wait_ns == 0 ? 1 : 0)) % 2, {(turn + 1) * ms, ms - 1, 0, Kind::lock_hold, mutex});
    }
    const std::vector<Finding> findings = run.findings();
    ASSERT_EQ(findings.size(), wait_ns > 0 ? 1U : 0U);
    for (const Finding& finding : findings) {
      EXPECT_EQ(finding.summary, "The threads of rank 0 queue for `m`.");
      EXPECT_NEAR(finding.cost_seconds, 0.05, 1e-3);
    }
  }
}

TEST(Threads, HaveTheirOwnTracksAndShowInTheHistory) {
  ThreadedJob run;
  const auto array = run.job.array("a", {8}, {8});
  for (const std::uint32_t thread : {0, 2}) run.add(thread, {(5 + thread) * ms, 4 * ms, 1, Kind::get, array});
  EXPECT_EQ(run.view(print_history)["events"].items().at(1)["thread"].count(), 2U);
  const app::Json perfetto =
      run.view([](Trace& trace, const ViewRequest& request) { export_perfetto(trace, {}, request.sink); });
  std::vector<std::string> tracks;
  for (const app::Json& event : perfetto["traceEvents"].items()) {
    if (event["name"].text() == "thread_name") tracks.push_back(event["args"]["name"].text());
  }
  EXPECT_THAT(tracks, testing::ElementsAre("rank 1", "rank 1 thread 2"));
}

}  // namespace
}  // namespace plenum::trace
