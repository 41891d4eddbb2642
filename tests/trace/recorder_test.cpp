#include "trace/record/recorder.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>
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
      : memory(1, Calibration::measure(), 0, capacity), collector(memory, {RankInfo{}}, settings) {
    recorder.attach(memory, 0, 0, settings, patience);
  }

  void collect() {
    for (bool more = true; more;) {
      more = collector.collect(batch);
      for (const ObjectInfo& object : batch.objects) {
        places[numbers.take()] = static_cast<std::uint32_t>(objects.size());
        objects.push_back(object);
      }
      numbers.end_batch(batch);
      for (Total& total : batch.totals) total.object = places[total.object];
      for (std::uint32_t& object : batch.rows.object) object = places[object];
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
  ObjectNumbers numbers;
  std::map<std::uint32_t, std::uint32_t> places;  // in `objects`, by the collector's number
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
      access.site = no_object;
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

TEST(RecorderThreads, LoseNothingWhileThreadsAndObjectsComeAndGo) {
  constexpr std::uint32_t threads = 4;
  constexpr std::uint64_t rounds = 60;
  constexpr std::uint64_t gets = 50;
  for (const Mode mode : {Mode::events, Mode::summary}) {
    Bench bench({.mode = mode}, 16);
    const Handle common = bench.recorder.define(array_named("common", 1));
    const auto work = [&](std::uint32_t thread) {
      for (std::uint64_t round = 0; round < rounds; ++round) {
        const std::unique_ptr<Recorder> own = thread > 0 ? bench.recorder.fork(thread) : nullptr;
        Recorder& recorder = own ? *own : bench.recorder;
        const Handle mine = recorder.define(array_named(std::to_string(thread), 2 + thread));
        const Handle region = recorder.region("round");
        for (std::uint64_t i = 0; i < gets; ++i)
          recorder.access(Kind::get, i % 5 == 0 ? mine : common, Reach::local, (round * gets + i) * 8, 8, 8);
        recorder.instant(Kind::region, region);
        recorder.forget(region);
        recorder.forget(mine);
      }
    };
    std::jthread rank([&] {
      std::vector<std::jthread> all;
      for (std::uint32_t thread = 0; thread < threads; ++thread) all.emplace_back(work, thread);
      all.clear();
      bench.recorder.close();
    });
    for (; !bench.rank.closed; bench.collect()) bench.memory.rings().sleep_collector(std::chrono::microseconds(20));

    Counts counts = counts_of(bench.totals, bench.objects);
    const auto count = [&](const std::string& path, Kind kind) { return counts[{path, 0, kind, Reach::local}]; };
    EXPECT_EQ(count("common", Kind::get), threads * rounds * gets * 4 / 5);
    EXPECT_EQ(count("round", Kind::region), threads * rounds);
    EXPECT_EQ(bench.rank.threads, threads);
    std::array<std::uint64_t, threads> next{};
    for (const Event& access : unfolded_accesses(bench.rows)) {
      const std::uint64_t i = next.at(access.thread)++;
      ASSERT_EQ(access.offset, i * 8);
      ASSERT_EQ(bench.objects[access.object].path, i % 5 == 0 ? std::to_string(access.thread) : "common");
    }
    for (std::uint32_t thread = 0; thread < threads; ++thread) {
      EXPECT_EQ(count(std::to_string(thread), Kind::get), rounds * gets / 5);
      EXPECT_EQ(next[thread], mode == Mode::events ? rounds * gets : 0);
    }
  }
}

TEST(RecorderThreads, ShareHandlesTasksAndPauses) {
  Bench bench;
  const auto other = bench.recorder.fork(3);
  const auto get = [&](Handle object) { other->access(Kind::get, object, Reach::local, 0, 8, 8); };
  const Handle old = bench.recorder.define(array_named("old", 1));
  get(old);
  other->forget(old);
  const Handle array = bench.recorder.define(array_named("new", 2));
  ASSERT_EQ(array.value, old.value);
  get(array);
  bench.recorder.set_task(7);
  get(array);
  other->pause();
  bench.get(array);
  get(array);
  EXPECT_FALSE(bench.recorder.fork(1)->wants(Kind::get));
  bench.recorder.resume();
  get(array);
  const Handle region = bench.recorder.fork(1)->region("outlives its thread");
  EXPECT_NE(other->define(array_named("another", 3)).value, region.value);
  other->instant(Kind::region, region);

  bench.collect();
  std::vector<std::tuple<std::string, std::uint32_t, std::int64_t>> seen;
  for (const Event& row : bench.rows) {
    for (std::uint32_t i = 0; i < row.count; ++i)
      seen.emplace_back(bench.objects[row.object].path, row.thread, row.task);
  }
  EXPECT_EQ(seen, (decltype(seen){{"", 0, no_task},
                                  {"old", 3, no_task},
                                  {"new", 3, no_task},
                                  {"new", 3, 7},
                                  {"new", 3, 7},
                                  {"outlives its thread", 3, 7}}));
}

TEST(RecorderThreads, KeepTheirAccessesOnTheRightSideOfABarrier) {
  Bench bench;
  const auto other = bench.recorder.fork(1);
  const Handle array = bench.recorder.define(array_named("a", 1));
  for (int phase = 0; phase < 2; ++phase) {
    for (int i = 0; i < 100; ++i) other->access(Kind::get, array, Reach::local, 0, 8, 8);
    bench.recorder.instant(Kind::barrier, {});
  }
  bench.collect();
  std::ranges::stable_sort(bench.rows, {}, &Event::time_ns);
  std::vector<std::uint32_t> counts;
  for (const Event& row : bench.rows) counts.push_back(row.count);
  EXPECT_THAT(counts, testing::ElementsAre(1, 100, 1, 100, 1));
}

TEST(RecorderThreads, OutliveTheirRank) {
  std::unique_ptr<Recorder> other;
  Handle region;
  {
    Bench bench;
    other = bench.recorder.fork(1);
    region = other->region("open");
    other->instant(Kind::region, region);
    bench.recorder.close();
    EXPECT_FALSE(other->attached() || bench.recorder.fork(2)->attached());
    EXPECT_EQ(bench.total("open", Kind::region), 1U);
    EXPECT_TRUE(bench.rank.closed);
  }
  other->resume();
  other->set_task(1);
  other->forget(region);
  EXPECT_FALSE(other->wants(Kind::region));
}

TEST(RecorderThreads, GiveTheirMemoryBack) {
  Bench bench;
  const Handle array = bench.recorder.define(array_named("a", 1));
  const auto blocks = [&] {
    struct stat status {};
    EXPECT_EQ(fstat(bench.memory.file().get(), &status), 0);
    return status.st_blocks;
  };
  const auto before = blocks();
  std::vector<std::unique_ptr<Recorder>> others;
  for (std::uint32_t thread = 1; thread <= 1000; ++thread)
    others.emplace_back(bench.recorder.fork(thread))->access(Kind::get, array, Reach::local, 0, 8, 8);
  EXPECT_GT(blocks(), before);
  others.clear();
  bench.collector.collect(bench.batch);
  EXPECT_EQ(blocks(), before);
  EXPECT_EQ(bench.batch.rows.rows, 1001U);
  EXPECT_EQ(bench.batch.retired.size(), 2000U);  // each one's array and site
}

TEST(RecorderThreads, GoOnWhileAnotherIsStalled) {
  Bench bench({}, 8);
  const auto stalled = bench.recorder.fork(1);
  std::atomic<bool> done = false;
  const std::jthread thread([&] {
    stalled->define(array_named(std::string(1000, 'a'), 1));
    done = true;
  });
  const std::unique_ptr<RingMapping> mapping = bench.memory.map(0);
  while (static_cast<Ring*>(mapping->address())->producer_waits == 0) std::this_thread::yield();
  bench.recorder.fork(2)->instant(Kind::copy_fetch, bench.recorder.define(array_named("b", 2)));
  EXPECT_FALSE(done);
  while (!done) bench.collect();
  EXPECT_EQ(bench.total("b", Kind::copy_fetch), 1U);
  EXPECT_EQ(bench.rank.lost, 0U);
}

TEST(RecorderThreads, AreSampledAsOneRank) {
  Bench bench({.mode = Mode::sample});
  const std::array others{bench.recorder.fork(1), bench.recorder.fork(2)};
  bench.collect();
  bench.recorder.begin(State::task);
  bench.collector.sample();
  for (const auto& other : others) other->begin(State::lock);
  bench.collector.sample();
  EXPECT_EQ(bench.total("task", Kind::sample), 1U);
  EXPECT_EQ(bench.total("lock", Kind::sample), 1U);
  EXPECT_EQ(bench.total("compute", Kind::sample), 0U);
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
