#include <gmock/gmock.h>

#include "samples.hpp"
#include "support/scratch.hpp"
#include "trace/store/layout.hpp"
#include "trace/store/trace_writer.hpp"

namespace plenum::trace::test {
namespace {

namespace fs = std::filesystem;
using plenum::test::read_file;
using plenum::test::Scratch;
using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// A run of three ranks, of which rank 0 has a manager to itself.
class WrittenRun {
 public:
  WrittenRun(const fs::path& directory, std::uint64_t seed, std::size_t n, bool finish = true)
      : events(random_events(seed, n, 3, 3)) {
    TraceWriter writer(directory, {{.rank = 0}, {.rank = 1, .manager = 1}, {.rank = 2, .manager = 1}});
    for (std::size_t i = 1; i < objects.size(); ++i) writer.define(objects[i]);
    for (const Event& event : events) writer.add(event);
    if (finish) writer.finish();
    folder = writer.run_folder();
  }

  template <class Test>
  std::vector<Event> events_where(const Test& test) const {
    std::vector<Event> chosen;
    std::copy_if(events.begin(), events.end(), std::back_inserter(chosen), test);
    return chosen;
  }

  std::vector<ObjectInfo> objects{
      {}, array_named("a", 1), array_named("ocean/b", 2), array_named("größe \"<c>\"\n", 3)};
  std::vector<Event> events;
  fs::path folder;
};

std::vector<Event> by_rank(std::vector<Event> events) {
  std::stable_sort(events.begin(), events.end(), [](const Event& a, const Event& b) { return a.rank < b.rank; });
  return events;
}

TEST(Reader, ReturnsWhatWasWrittenWhetherSealedOrNot) {
  std::uint64_t seed = 0;
  for (const std::size_t n : {0, 1, 63, 5000, 110'000}) {
    for (const bool finish : {true, false}) {
      const Scratch scratch;
      const WrittenRun run(scratch.path(), ++seed, n, finish);
      Trace trace = Trace::open({scratch.path()});
      EXPECT_EQ(trace.summary().complete(), finish);
      EXPECT_EQ(trace.summary().objects, run.objects);
      EXPECT_EQ(trace.summary().rows, n);
      EXPECT_EQ(counts_of(trace.summary()), counts_of(run.events, run.objects));
      EXPECT_TRUE(by_rank(scan_all(trace)) == by_rank(run.events)) << n << " rows, seed " << seed;
    }
  }
}

TEST(Reader, FiltersAgreeWithANaiveSearch) {
  const Scratch scratch;
  const WrittenRun run(scratch.path(), 7, 120'000);
  Trace trace = Trace::open({run.folder});
  std::mt19937_64 random(1);
  const auto end = static_cast<std::uint64_t>(run.events.back().time_ns);
  for (unsigned filters = 0; filters < 16; ++filters) {
    Scan scan;
    if ((filters & 1) != 0) scan.kinds = random() & all_kinds;
    if ((filters & 2) != 0) scan.objects = {2};
    if ((filters & 4) != 0) scan.ranks = parse_ranks(std::to_string(random() % 3));
    if ((filters & 8) != 0) {
      scan.from_ns = static_cast<std::int64_t>(random() % end);
      scan.to_ns = scan.from_ns + static_cast<std::int64_t>(end / 5);
    }
    const auto expected = run.events_where([&](const Event& e) {
      return contains(scan.kinds, e.kind) && (scan.objects.empty() || e.object == 2) && scan.ranks.contains(e.rank) &&
             scan.from_ns <= e.time_ns && e.time_ns <= scan.to_ns;
    });
    EXPECT_TRUE(by_rank(scan_all(trace, scan)) == by_rank(expected)) << "filters " << filters;
  }
}

TEST(Reader, TakesTheNewestRunAndRefusesAMixOfRuns) {
  const Scratch scratch;
  const WrittenRun older(scratch.path(), 1, 10);
  const WrittenRun newer(scratch.path(), 2, 20);
  EXPECT_EQ(Trace::open({scratch.path()}).summary().rows, 20U);
  EXPECT_EQ(Trace::open({older.folder / ""}).summary().rows, 10U);
  EXPECT_THAT([&] { Trace::open({older.folder, newer.folder}); }, ThrowsMessage<UsageError>(HasSubstr("one run")));
}

TEST(Reader, CountsAFolderOnceHoweverOftenItIsGiven) {
  const Scratch scratch;
  const Scratch copy;
  const WrittenRun run(scratch.path(), 1, 100);
  fs::copy(scratch.path(), copy.path(), fs::copy_options::recursive);
  const Trace trace = Trace::open({scratch.path(), run.folder, run.folder / "manager-1", copy.path()});
  EXPECT_TRUE(trace.summary().complete());
  EXPECT_EQ(counts_of(trace.summary()), counts_of(run.events, run.objects));
}

TEST(Reader, ReadsTheRestWhenRankZerosPartIsMissing) {
  const Scratch scratch;
  const WrittenRun run(scratch.path(), 3, 1000);
  fs::remove_all(run.folder / "manager-0");
  Trace trace = Trace::open({scratch.path()});
  EXPECT_THAT(trace.summary().problems, testing::ElementsAre(HasSubstr("manager-0 is missing")));
  EXPECT_EQ(scan_all(trace), run.events_where([](const Event& e) { return e.rank != 0; }));
}

TEST(Reader, NamesASealedFileWithAnyDamageAndReadsTheRest) {
  const Scratch scratch;
  const WrittenRun run(scratch.path(), 4, 1000);
  const fs::path victim = sealed_path(run.folder / "manager-0", 0);
  const std::string intact = read_file(victim);
  const auto rest = run.events_where([](const Event& e) { return e.rank != 0; });
  std::mt19937_64 random(4);
  for (int round = 0; round < 60; ++round) {
    std::string damaged = intact;
    const std::size_t place = round < 20 ? intact.size() - 1 - round : random() % intact.size();
    if (round % 2 == 0) {
      damaged.resize(place);
    } else {
      damaged[place] = static_cast<char>(damaged[place] ^ (1 + random() % 255));
    }
    overwrite(victim, damaged);
    Trace trace = Trace::open({scratch.path()});
    EXPECT_THAT(trace.summary().problems, Contains(HasSubstr(victim.string()))) << "round " << round;
    EXPECT_EQ(scan_all(trace), rest);
  }
}

TEST(Reader, SaysWhyThereIsNoTrace) {
  const Scratch scratch;
  const auto open = [](const fs::path& path) { return [path] { Trace::open({path}); }; };
  EXPECT_THAT(open(scratch.path()), ThrowsMessage<UsageError>(HasSubstr("holds no trace")));
  EXPECT_THAT(open(scratch / "absent"), ThrowsMessage<UsageError>(HasSubstr("No such file")));
  overwrite(scratch / "notes.h5", std::string(100, 'x'));
  EXPECT_THAT(open(scratch.path()), ThrowsMessage<UsageError>(HasSubstr("not an HDF5 file")));
}

}  // namespace
}  // namespace plenum::trace::test
