#include "trace/record/recorder.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "samples.hpp"
#include "trace/manage/collector.hpp"
#include "trace/record/ring_memory.hpp"

namespace plenum::trace::test {
namespace {

/// One rank's ring, with a collector that the test drives.
struct Bench {
  explicit Bench(const Settings& settings = {}, std::uint32_t capacity = 1024,
                 std::chrono::milliseconds patience = std::chrono::seconds(30))
      : memory(1, Calibration::measure(), 0, capacity), collector(memory.rings(), {RankInfo{}}, settings) {
    recorder.attach(memory.rings(), 0, 0, settings, patience);
  }

  void collect() {
    for (bool more = true; more;) {
      more = collector.collect(batch);
      objects.insert(objects.end(), batch.objects.begin(), batch.objects.end());
      totals.insert(totals.end(), batch.totals.begin(), batch.totals.end());
      for (std::size_t i = 0; i < batch.rows.rows; ++i) rows.push_back(batch.rows.row(i));
      if (!batch.ranks.empty()) rank = batch.ranks.back();
    }
  }

  std::uint64_t total(const std::string& path, Kind kind) {
    collect();
    return counts_of(totals, objects)[{path, 0, kind, Reach::local}];
  }

  void get(Handle object, std::uint64_t offset = 0) { recorder.access(Kind::get, object, Reach::local, offset, 8, 8); }

  RingMemory memory;
  Collector collector;
  Recorder recorder;
  Batch batch;
  std::vector<ObjectInfo> objects{1};
  std::vector<Total> totals;
  std::vector<Event> rows;
  RankInfo rank;
};

/// Runs of strided accesses, of random length, between random ones.
std::vector<Event> random_accesses(std::uint64_t seed, std::size_t n) {
  std::mt19937_64 random(seed);
  std::vector<Event> accesses;
  Event access{.object = 1, .bytes = 8, .span = 8};
  while (accesses.size() < n) {
    switch (random() % 8) {
      case 0: access.kind = random() % 2 == 0 ? Kind::get : Kind::put; break;
      case 1: access.object = 1 + random() % 2; break;
      case 2: access.reach = static_cast<Reach>(random() % reach_count); break;
      case 3: access.bytes = 8 << random() % 2; break;
      case 4: access.span = 8 << random() % 2; break;
      case 5: access.task = static_cast<std::int64_t>(random() % 3) - 1; break;
      case 6: access.peer = static_cast<std::int32_t>(random() % 3) - 1; break;
      default: access.offset = random() >> 20;
    }
    const std::array<std::int64_t, 6> strides{0, 8, -8, 4096, std::int64_t{1} << 33, 16};
    const std::int64_t stride = strides[random() % strides.size()];
    for (auto left = 1 + random() % 12; left > 0; --left, access.offset += stride) accesses.push_back(access);
  }
  return accesses;
}

std::vector<Event> unfolded_accesses(const std::vector<Event>& rows) {
  std::vector<Event> accesses;
  for (const Event& row : rows) {
    for (std::int64_t i = 0; is_access(row.kind) && i < row.count; ++i) {
      Event& access = accesses.emplace_back(row);
      access.offset += i * row.stride;
      access.time_ns = access.stride = 0;
      access.count = 1;
    }
  }
  return accesses;
}

TEST(Recorder, FoldsWithoutLosingAnAccessWhileItsRingIsDrained) {
  for (const Mode mode : {Mode::events, Mode::summary}) {
    for (const std::uint32_t capacity : {8U, 4096U}) {
      Bench bench({.mode = mode}, capacity);
      const std::vector<Event> accesses = random_accesses(capacity, capacity == 8 ? 3000 : 100'000);
      std::thread producer([&] {
        const std::array<Handle, 3> handles{Handle{}, bench.recorder.define(array_named(std::string(700, 'a'), 1)),
                                            bench.recorder.define(array_named("b", 2))};
        std::int64_t task = no_task;
        for (const Event& a : accesses) {
          if (a.task != task) bench.recorder.set_task(task = a.task);
          bench.recorder.access(a.kind, handles[a.object], a.reach, a.offset, a.bytes, a.span, a.peer);
        }
        bench.recorder.close();
      });
      for (; !bench.rank.closed; bench.collect()) bench.memory.rings().sleep_collector(std::chrono::microseconds(20));
      producer.join();

      Counts counts = counts_of(bench.totals, bench.objects);
      std::erase_if(counts, [](const auto& entry) { return !is_access(std::get<Kind>(entry.first)); });
      EXPECT_EQ(counts, counts_of(accesses, bench.objects));
      EXPECT_EQ(bench.objects.at(1), array_named(std::string(700, 'a'), 1));
      EXPECT_TRUE(unfolded_accesses(bench.rows) == (mode == Mode::events ? accesses : std::vector<Event>{}));
      EXPECT_LT(bench.rows.size(), accesses.size());
    }
  }
}

TEST(Recorder, ShowsARunThatIsStillOpen) {
  Bench bench;
  const Handle array = bench.recorder.define(array_named("a", 1));
  for (std::uint64_t i = 0; i < 100'000; ++i) {
    bench.get(array, i * 64);
    if (i % 25'000 == 24'999) {
      EXPECT_EQ(bench.total("a", Kind::get), i + 1);
    }
  }
  EXPECT_LT(bench.rows.size(), 10U);
  EXPECT_EQ(unfolded_accesses(bench.rows).back().offset, 99'999U * 64);
  EXPECT_TRUE(std::is_sorted(bench.rows.begin(), bench.rows.end(),
                             [](const Event& a, const Event& b) { return a.time_ns < b.time_ns; }));
}

TEST(Recorder, LosesNothingWhenItsProcessIsKilled) {
  Bench bench;
  const pid_t child = fork();
  if (child == 0) {
    const Handle array = bench.recorder.define(array_named("a", 1));
    for (std::uint64_t i = 0; i < 12'345; ++i) bench.get(array, i % 100 * 8);
    raise(SIGKILL);
  }
  waitpid(child, nullptr, 0);
  EXPECT_EQ(bench.total("a", Kind::get), 12'345U);
  EXPECT_FALSE(bench.rank.closed);
}

TEST(Recorder, ObeysFiltersAndPauses) {
  Bench bench({.objects = {"keep*"}, .kinds = all_kinds & ~kinds_of(Kind::put), .paused = true});
  const Handle kept = bench.recorder.define(array_named("keeper", 1));
  const Handle other = bench.recorder.define(array_named("other", 2));
  bench.get(kept);
  bench.recorder.resume();
  bench.get(kept);
  bench.get(other);
  bench.recorder.instant(Kind::copy_fetch, other);
  bench.recorder.access(Kind::put, kept, Reach::local, 0, 8, 8);
  bench.recorder.pause();
  bench.get(kept);
  bench.collect();
  EXPECT_EQ(counts_of(bench.totals, bench.objects),
            (Counts{{{"", 0, Kind::rank_begin, Reach::local}, 1}, {{"keeper", 0, Kind::get, Reach::local}, 1}}));

  Bench other_rank({.ranks = parse_ranks("1")});
  other_rank.get(other_rank.recorder.define(array_named("a", 1)));
  EXPECT_EQ(other_rank.total("a", Kind::get), 0U);
}

TEST(Recorder, CountsWhatItDropsWhileTheCollectorIsSilent) {
  Bench bench({}, 16, std::chrono::milliseconds(1));
  const Handle array = bench.recorder.define(array_named("a", 1));
  for (int i = 0; i < 100; ++i) bench.recorder.instant(Kind::copy_fetch, array);
  const std::uint64_t kept = bench.total("a", Kind::copy_fetch);
  EXPECT_GT(bench.rank.lost, 80U);
  EXPECT_EQ(kept + bench.rank.lost, 100U);
  bench.recorder.instant(Kind::copy_fetch, array);
  EXPECT_EQ(bench.total("a", Kind::copy_fetch), kept + 1);
}

TEST(Recorder, RestoresTheStateAroundNestedSpans) {
  Bench bench({.mode = Mode::sample});
  const auto sample = [&] {
    bench.collect();
    bench.collector.sample();
  };
  const Started task = bench.recorder.begin(State::task);
  const Started lock = bench.recorder.begin(State::lock);
  sample();
  bench.recorder.end(lock, Kind::lock_wait, {});
  sample();
  sample();
  bench.recorder.end(task, Kind::chunk, {});
  sample();
  EXPECT_EQ(bench.total("lock", Kind::sample), 1U);
  EXPECT_EQ(bench.total("task", Kind::sample), 2U);
  EXPECT_EQ(bench.total("compute", Kind::sample), 1U);
  EXPECT_EQ(bench.total("", Kind::chunk), 0U);
}

TEST(RunClock, NeverDatesAnEffectBeforeItsCause) {
  const Calibration calibration = Calibration::measure();
  RunClock ahead(calibration, 5'000'000'000);
  RunClock behind(calibration, 0);
  const std::int64_t sent = ahead.now();
  behind.observe(sent);
  EXPECT_GE(behind.now(), sent);
  ahead.observe(0);
  EXPECT_EQ(ahead.offset(), 5'000'000'000);
}

}  // namespace
}  // namespace plenum::trace::test
