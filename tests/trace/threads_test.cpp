// Jobs with several threads in each rank.

#include "jobs.hpp"
#include "plenum/trace.hpp"

namespace plenum::trace::test {
namespace {

/// By rank, thread, path and kind.
using ThreadCounts = std::map<std::tuple<int, std::uint32_t, std::string, Kind>, std::uint64_t>;

ThreadCounts four_threads_counts(int ranks, std::uint64_t reads) {
  ThreadCounts counts;
  for (int rank = 0; rank < ranks; ++rank) {
    for (std::uint32_t thread = 0; thread < 4; ++thread) {
      counts[{rank, thread, "table", Kind::get}] = reads + (thread == 1 ? 2 : 1);
      counts[{rank, thread, "table", Kind::put}] = 5;
      counts[{rank, thread, "mutex", Kind::lock_wait}] = counts[{rank, thread, "mutex", Kind::lock_hold}] = 5;
      counts[{rank, thread, "work", Kind::region}] = 1;
    }
    counts[{rank, 0, "handed", Kind::lock_wait}] = counts[{rank, 3, "handed", Kind::lock_hold}] = 1;
    counts[{rank, 3, "outer", Kind::region}] = 1;
  }
  return counts;
}

void expect_four_threads(const std::string& directory, int ranks, std::uint64_t reads) {
  const TraceSummary summary = read_trace_summary({directory});
  EXPECT_EQ(summary.dropped, 0U);
  EXPECT_EQ(summary.object("table").reads, ranks * (4 * reads + 5));
  EXPECT_EQ(summary.object("table").writes, ranks * 20U);
  EXPECT_EQ(summary.object("mutex").locks, ranks * 20U);
  for (const RankSummary& rank : summary.ranks) EXPECT_EQ(rank.threads, is_server(rank.rank) ? 1 : 4);
  if (summary.mode == "summary") return;

  Trace trace = Trace::open({directory});
  expect_sound_times(trace);
  ThreadCounts counts;
  for (const Event& event : scan_all(trace)) {
    const ObjectInfo& object = trace.summary().objects[event.object];
    if (is_server(event.rank) || (!is_shared(object.type) && object.type != ObjectType::region)) continue;
    counts[{event.rank, event.thread, object.path, event.kind}] += event.count;
    if (is_access(event.kind)) {
      ASSERT_EQ(event.offset / (16 * sizeof(int)), event.thread);
    }
  }
  EXPECT_EQ(counts, four_threads_counts(ranks, reads));
}

TEST(ThreadedJob, HasExactTotalsAndEachThreadsEvents) {
  constexpr int reads = 30'000;  // more than a thread's ring holds
  // The last has a relay.
  for (const auto& [layout, transport] :
       {std::pair("", "memory"), std::pair("servers=2,embed=true,trace_mode=summary", "memory"),
        std::pair("tracers=1,embed=true", "nodes")}) {
    SCOPED_TRACE(layout);
    const Scratch scratch;
    const Outcome outcome =
        plenum::test::run({.command = {program("traced-job"), "four-threads", std::to_string(reads)},
                           .ranks = 2,
                           .options = "trace=" + scratch.path().string() + " " + layout,
                           .transport = transport});
    if (outcome.status == skipped) GTEST_SKIP() << outcome.err;
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(read_trace_summary({scratch.path()}).problems, testing::IsEmpty());
    expect_four_threads(scratch.path(), 2, reads);
    const Json usage = tool_json({"usage", scratch.path()});
    const double run_seconds = std::chrono::duration<double>(read_trace_summary({scratch.path()}).elapsed).count();
    for (const Json& rank : usage["ranks"].items()) {
      double all = 0;
      for (const char* key : {"busy", "data_wait", "lock_wait", "barrier", "idle"})
        all += rank[std::string(key) + "_seconds"].number();
      EXPECT_LE(all, run_seconds + 1e-6);
    }
  }
}

// Written by version 2, and never to be written again: `traced-job four-threads 10` on two ranks with a manager each,
// of which the second was left as a journal.
TEST(Format, VersionTwoStaysReadable) { expect_four_threads(plenum::test::source_file("tests/trace/format-2"), 2, 10); }

}  // namespace
}  // namespace plenum::trace::test
