#include "trace/views/views.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "common/json.hpp"
#include "support/scratch.hpp"
#include "synthetic.hpp"
#include "trace/export/nesting.hpp"

namespace plenum::trace {
namespace {

template <class Print>
std::string view_of(const test::Scratch& scratch, Print print, ViewRequest request,
                    OutputFormat format = OutputFormat::csv) {
  std::string out;
  request.format = format;
  request.sink = [&](std::string_view piece) { out += piece; };
  Trace trace = Trace::open({scratch.path()});
  print(trace, request);
  return out;
}

TEST(Views, AccessesMatchANaiveCountUnderAnyFilter) {
  const test::Scratch scratch;
  Synthetic job(scratch.path(), 4, 2, {}, 2);
  const std::array arrays{job.array("a", {8}, {8}), job.array("b", {8}, {8})};
  std::mt19937 random(3);
  std::vector<Event> events;
  for (int i = 0; i < 2000; ++i) {
    Event event{.rank = static_cast<int>(random() % 4),
                .kind = static_cast<Kind>(random() % 16),
                .object = arrays[random() % 2],
                .reach = static_cast<Reach>(random() % 3),
                .count = static_cast<std::uint32_t>(1 + random() % 3)};
    event.time_ns = job.now(event.rank) += static_cast<std::int64_t>(random() % 100);
    job.add(event);
    events.push_back(event);
  }
  job.finish();
  const Summary summary = Trace::open({scratch.path()}).summary();
  const auto b =
      std::find_if(summary.objects.begin(), summary.objects.end(), [](auto& object) { return object.path == "b"; });

  for (int round = 0; round < 10; ++round) {
    ViewRequest request{.interval_ns = static_cast<std::int64_t>(100 + random() % 3000)};
    request.filters.from_ns = static_cast<std::int64_t>(random() % 10'000);
    request.filters.to_ns = request.filters.from_ns + 1 + static_cast<std::int64_t>(random() % 10'000);
    request.filters.ranks.ranges = {{round % 3, 2}};
    if (round % 2 == 0) request.filters.objects = {static_cast<std::uint32_t>(b - summary.objects.begin())};
    const auto rows =
        app::Json::parse(view_of(scratch, print_accesses, request, OutputFormat::json))["intervals"].items();
    std::vector<std::map<std::string, std::uint64_t>> expected(rows.size());
    for (const Event& event : events) {
      if (!is_access(event.kind) || event.time_ns < request.filters.from_ns || event.time_ns > request.filters.to_ns ||
          !request.filters.ranks.contains(event.rank) || (round % 2 == 0 && event.object != arrays[1])) {
        continue;
      }
      const std::size_t row =
          std::min<std::size_t>((event.time_ns - request.filters.from_ns) / request.interval_ns, rows.size() - 1);
      expected[row][(is_read(event.kind) ? "reads_" : "writes_") + std::string(name_of(event.reach))] += event.count;
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (const char* key : {"reads_local", "reads_intra_group", "reads_inter_group", "writes_local",
                              "writes_intra_group", "writes_inter_group"}) {
        ASSERT_EQ(rows[row][key].count(), expected[row][key]) << "round " << round << ", row " << row << ", " << key;
      }
    }
  }
}

TEST(Views, HistoryMergesManagersByTimeAndNamesIndices) {
  const test::Scratch scratch;
  Synthetic job(scratch.path(), 2, 2, {}, 2);
  const auto grid = job.array("grid", {4, 10}, {4, 10});
  job.access(0, Kind::put, grid, 12, 13, Reach::local, 490);
  job.access(1, Kind::get, grid, 10, 25, Reach::intra_group, 240);
  job.access(1, Kind::gather, grid, 7, 22, Reach::intra_group, 740);
  job.finish();
  const std::string header =
      "time_seconds,rank,object,kind,reach,indices,offset,bytes,count,stride,duration_seconds,task,thread\n";
  const std::string first = "2.5e-07,1,grid,get,intra_group,\"[1:3, 0:5]\",80,120,1,,2.4e-07,,0\n";
  EXPECT_EQ(view_of(scratch, print_history, {}),
            header + first + "5e-07,0,grid,put,local,\"[1, 2]\",96,8,1,,4.9e-07,,0\n" +
                "1e-06,1,grid,gather,intra_group,\"within [0:3, :]\",56,120,1,,7.4e-07,,0\n");
  EXPECT_EQ(view_of(scratch, print_history, {.limit = 1}), header + first);
}

TEST(Views, HistoryLosesNoRowBetweenItsPages) {
  const test::Scratch scratch;
  Synthetic job(scratch.path(), 4, 2, {}, 2);
  const auto cells = job.array("cells", {9000}, {9000});
  std::mt19937 random(4);
  for (std::uint64_t i = 0; i < 9000; ++i) {
    // Many rows share an instant, so pages end in the middle of one.
    const int rank = static_cast<int>(random() % 4);
    job.now(rank) += random() % 50 == 0 ? 1 : 0;
    job.add({.rank = rank, .kind = Kind::get, .object = cells, .offset = 8 * i, .bytes = 8, .span = 8});
  }
  job.finish();
  const std::string whole = view_of(scratch, print_history, {});
  EXPECT_EQ(std::count(whole.begin(), whole.end(), '\n'), 9001);
  EXPECT_TRUE(view_of(scratch, print_history, {.page_rows = 700}) == whole);
}

TEST(Views, UsageClipsSpansAndRemembersEarlierMemory) {
  constexpr std::int64_t second = 1'000'000'000;
  const test::Scratch scratch;
  Synthetic job(scratch.path(), 1, 1);
  const auto cells = job.array("cells", {8}, {8});
  job.add({.rank = -1, .kind = Kind::home_alloc, .object = cells, .bytes = 4096});
  job.access(0, Kind::get, cells, 0, 1, Reach::intra_group, 3 * second - 10);
  job.add({.rank = 0, .kind = Kind::copy_alloc, .object = cells, .bytes = 100, .count = 2});
  job.now(0) += second / 2;
  job.add({.rank = 0, .kind = Kind::copy_free, .object = cells, .bytes = 200});
  job.now(0) += second + second / 2;
  job.barrier(5 * second);
  job.now(-1) = 4 * second;
  job.span({.duration_ns = second, .rank = -1, .kind = Kind::serve});
  job.now(-1) = 10 * second;
  job.span({.rank = -1, .kind = Kind::serve});
  job.finish();
  EXPECT_EQ(view_of(scratch, print_usage,
                    {.filters = {.from_ns = 2 * second, .to_ns = 6 * second}, .interval_ns = 2 * second}),
            "table,role,rank,domain,utilisation,busy_seconds,data_wait_seconds,lock_wait_seconds,barrier_seconds,"
            "idle_seconds,mpi_seconds,from_seconds,to_seconds,home_bytes,copy_bytes\n"
            "ranks,compute,0,0,0.5,2,1,0,1,0,0,,,,\n"
            "ranks,server,,0,0.25,1,0,0,0,3,0,,,,\n"
            "memory,,,0,,,,,,,,2,4,4096,200\n"
            "memory,,,0,,,,,,,,4,6,4096,0\n");
}

TEST(Views, UsageFollowsSamplesAndEndsWithALostRank) {
  constexpr std::int64_t second = 1'000'000'000;
  const test::Scratch scratch;
  Synthetic job(scratch.path(), 2, 1, {.mode = Mode::sample, .sample_interval_ns = second});
  for (const State state : {State::compute, State::barrier, State::task, State::compute}) {
    job.now(0) += second;
    job.add(
        {.kind = Kind::sample, .object = job.define({.type = ObjectType::state, .path = std::string(name_of(state))})});
  }
  job.now(-1) = second;
  job.add({.rank = -1, .kind = Kind::worker_lost, .peer = 1});
  job.finish();
  EXPECT_THAT(view_of(scratch, print_usage, {}),
              testing::HasSubstr("ranks,compute,0,0,0.75,3,0,0,1,0,0,,,,\nranks,compute,1,0,1,1,0,0,0,0,0,,,,\n"));
}

TEST(Views, TasksCreditsTheBrokersVerdictsToTheWorker) {
  const test::Scratch scratch;
  Synthetic job(scratch.path(), 2, 1);
  const auto pool = job.define({.type = ObjectType::pool, .path = "pool"});
  job.add({.duration_ns = 500'000'000, .rank = 0, .kind = Kind::chunk, .object = pool, .span = 9});
  job.add({.duration_ns = 250'000'000, .rank = 1, .kind = Kind::chunk, .object = pool, .span = 5, .peer = 1});
  job.add({.rank = 1, .kind = Kind::chunk, .object = pool, .offset = 5, .span = 3, .peer = 3});
  job.add({.rank = -1, .kind = Kind::chunk_committed, .object = pool, .span = 9, .peer = 0});
  job.add({.rank = -1, .kind = Kind::chunk_superseded, .object = pool, .span = 5, .peer = 1});
  job.add({.rank = -1, .kind = Kind::chunk_lost, .object = pool, .span = 3, .peer = 1});
  job.add({.duration_ns = 1'000'000'000, .rank = -1, .kind = Kind::worker_lost, .peer = 1});
  job.finish();
  EXPECT_EQ(view_of(scratch, print_tasks, {.filters = {.ranks = {{{1, 1}}}}}),
            "table,pool,rank,chunks,duplicates,busy_seconds,tasks_committed,tasks_superseded,tasks_failed,tasks_lost,"
            "time_seconds,change\n"
            "workers,pool,1,1,1,0.25,0,5,0,3,,\n"
            "changes,,1,,,,,,,,1,lost\n");
}

TEST(Nesting, NeverLetsSpansCross) {
  std::mt19937 random(5);
  Nesting track;
  std::vector<std::pair<std::int64_t, std::int64_t>> spans;
  int kept_whole = 0;
  for (std::int64_t end = 1; end < 30'000; end += static_cast<std::int64_t>(random() % 10)) {
    const std::int64_t wanted =
        end - 1 - static_cast<std::int64_t>(random() % (end > 29'000 && random() % 9 == 0 ? 25'000 : 4));
    const std::int64_t start = track.earliest_start(wanted);
    if (start >= end) continue;
    kept_whole += start == wanted ? 1 : 0;
    for (const auto& [from, to] : spans)
      ASSERT_TRUE(to <= start || from > start) << from << '-' << to << " and " << start << '-' << end;
    track.add(start, end);
    spans.emplace_back(start, end);
  }
  EXPECT_GT(kept_whole, 4000);
}

}  // namespace
}  // namespace plenum::trace
