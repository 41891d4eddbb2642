#include "trace/store/store.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include "samples.hpp"
#include "support/scratch.hpp"

namespace plenum::trace::test {
namespace {

/// A manager of one rank, fed with random events.
struct FedStore {
  explicit FedStore(LogPolicy policy, Mode mode = Mode::events) : run{.name = "run", .mode = mode} {
    policy.warn = [this](const std::string& warning) { warnings.push_back(warning); };
    store.emplace(scratch / "run", run, 0, std::vector<RankInfo>{{.closed = true}}, policy);
    batch.objects = {objects[1], objects[2]};
  }

  void feed(std::size_t batches, std::size_t rows) {
    for (; batches > 0; --batches) {
      Tally tally;
      for (const Event& event : random_events(events.size(), rows, 1, 2)) {
        events.push_back(event);
        tally.add(event);
        if (run.mode == Mode::events) batch.rows.push_back(event);
      }
      batch.totals = tally.take();
      store->add(0, batch);
      batch.clear();
      most_bytes = std::max(most_bytes, bytes_on_disk());
    }
  }

  std::uintmax_t bytes_on_disk() const {
    std::uintmax_t bytes = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder())) {
      std::error_code just_sealed;
      const std::uintmax_t size = entry.file_size(just_sealed);
      bytes += just_sealed ? 0 : size;
    }
    return bytes;
  }

  std::filesystem::path folder() const { return scratch / "run/manager-0"; }
  Trace open() const { return Trace::open({scratch.path()}); }

  /// Totals are exact, the log is a prefix of the events, and the rest are counted as dropped.
  void expect_all_accounted_for() const {
    Trace trace = open();
    const std::vector<Event> logged = scan_all(trace);
    EXPECT_EQ(counts_of(trace.summary()), counts_of(events, objects));
    EXPECT_TRUE(std::equal(logged.begin(), logged.end(), events.begin()));
    EXPECT_EQ(count_of(logged) + trace.summary().dropped, count_of(events));
  }

  plenum::test::Scratch scratch;
  RunInfo run;
  std::vector<ObjectInfo> objects{{}, array_named("a", 1), array_named("b", 2)};
  std::vector<std::string> warnings;
  std::optional<Store> store;
  Batch batch;
  std::vector<Event> events;
  std::uintmax_t most_bytes = 0;
};

/// Makes writes fail once a file reaches a size.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &previous_);
    const rlimit limit{bytes, previous_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &previous_); }

 private:
  rlimit previous_{};
};

TEST(Store, SealsSegmentsWithOrWithoutABackgroundThread) {
  for (const bool background : {true, false}) {
    FedStore fed({.segment_rows = 3000, .seal_in_background = background});
    fed.feed(10, 1000);
    EXPECT_EQ(std::filesystem::exists(sealed_path(fed.folder(), 0)), background);
    fed.expect_all_accounted_for();
    fed.store->finish();
    fed.expect_all_accounted_for();
    EXPECT_TRUE(fed.open().summary().complete());
    EXPECT_EQ(fed.open().summary().dropped, 0U);
    for (const auto& file : files_under(fed.folder())) EXPECT_EQ(file.extension(), ".h5");

    std::filesystem::remove(sealed_path(fed.folder(), 1));
    EXPECT_THAT(fed.open().summary().problems, testing::ElementsAre(testing::HasSubstr("000001.h5 is missing")));
    EXPECT_EQ(fed.open().summary().rows, 7000U);
  }
}

TEST(Store, CanBeScannedAsItWasOpenedWhileItGoesOn) {
  FedStore fed({.segment_rows = 3000});
  fed.feed(2, 1000);
  Trace early = fed.open();
  const std::vector<Event> so_far = fed.events;
  fed.feed(3, 1000);
  fed.store->finish();
  EXPECT_TRUE(scan_all(early) == so_far);
}

TEST(Store, KeepsWithinItsBudgetAndKeepsExactTotals) {
  for (const std::uint64_t budget : {300'000, 1'500'000}) {
    FedStore fed({.budget_bytes = budget});
    fed.feed(60, 2000);
    fed.expect_all_accounted_for();
    fed.store->finish();
    fed.expect_all_accounted_for();
    EXPECT_THAT(fed.warnings, testing::ElementsAre(testing::HasSubstr("trace_budget")));
    EXPECT_LE(std::max(fed.most_bytes, fed.bytes_on_disk()), budget);
    EXPECT_GT(fed.open().summary().dropped, 0U);
    EXPECT_GT(fed.open().summary().rows, 0U);
    EXPECT_TRUE(fed.open().summary().complete());
  }
}

TEST(Store, GoesOnWithExactTotalsWhenWritesFail) {
  for (const rlim_t limit : {20'000, 200'000}) {
    FedStore fed({});
    {
      const FileSizeLimit full(limit);
      fed.feed(30, 500);
    }
    fed.store->finish();
    fed.expect_all_accounted_for();
    EXPECT_THAT(fed.warnings, testing::ElementsAre(testing::HasSubstr("File too large")));
    EXPECT_TRUE(fed.open().summary().complete());
  }
}

TEST(Store, StaysOneSizeInSummaryMode) {
  FedStore fed({}, Mode::summary);
  fed.feed(500, 200);
  EXPECT_LT(fed.most_bytes, 64'000U);
  EXPECT_EQ(counts_of(fed.open().summary()), counts_of(fed.events, fed.objects));
  EXPECT_EQ(counts_of(fed.store->summary()), counts_of(fed.events, fed.objects));
}

TEST(Store, NamesAnObjectThatAServerMentionedFirst) {
  FedStore fed({});
  Batch nameless;
  nameless.objects = {{.type = ObjectType::array, .id = 1}};
  nameless.totals = {{.object = 1, .kind = Kind::home_alloc, .count = 1}};
  fed.store->add(7, nameless);
  fed.feed(1, 0);
  EXPECT_EQ(fed.open().summary().objects, fed.objects);
  EXPECT_EQ(counts_of(fed.open().summary()), (Counts{{{"a", 0, Kind::home_alloc, Reach::local}, 1}}));
}

TEST(Journal, GivesAPrefixOfItsEventsAfterAnyDamage) {
  FedStore fed({});
  fed.feed(20, 20);
  const std::filesystem::path journal = journal_path(fed.folder(), 0);
  const std::string intact = plenum::test::read_file(journal);
  constexpr std::size_t header = 64;
  std::mt19937_64 random(5);
  for (int round = 0; round < 400; ++round) {
    std::string damaged = intact;
    const std::size_t place = header + random() % (intact.size() - header);
    if (round % 4 == 0) damaged.resize(place);
    if (round % 4 == 1) damaged[place] = static_cast<char>(damaged[place] ^ (1 + random() % 255));
    if (round % 4 == 2) damaged.insert(place, 1 + random() % 64, '\0');
    if (round % 4 == 3) damaged.erase(place, 1 + random() % 64);
    overwrite(journal, damaged);
    Trace trace = fed.open();
    const std::vector<Event> logged = scan_all(trace);
    ASSERT_TRUE(logged.size() <= fed.events.size() && std::equal(logged.begin(), logged.end(), fed.events.begin()))
        << round;
    EXPECT_EQ(counts_of(trace.summary()), counts_of(logged, fed.objects));
    EXPECT_FALSE(trace.summary().complete());
  }
}

// A checksum hides the decoder from the test above.
TEST(Journal, DecodesOrRefusesAnyBatch) {
  Batch batch;
  batch.objects = {array_named("a", 1), array_named("b", 2)};
  batch.ranks = {{.host = "node"}};
  batch.totals = {{.object = 2, .count = 5}};
  for (const Event& event : random_events(1, 8, 3, 2)) batch.rows.push_back(event);
  Bytes intact;
  encode_batch(batch, intact);
  Batch decoded;
  decode_batch(intact, 1, column::all, decoded);
  EXPECT_TRUE(decoded == batch);

  std::mt19937_64 random(6);
  int refused = 0;
  for (int round = 0; round < 20'000; ++round) {
    Bytes damaged = intact;
    for (auto left = 1 + random() % 4; left > 0; --left)
      damaged[random() % damaged.size()] = static_cast<std::byte>(random());
    if (round % 8 == 0) damaged.resize(random() % damaged.size());
    try {
      decode_batch(damaged, 1, column::all, decoded);
    } catch (const Corrupt&) {
      ++refused;
      continue;
    }
    for (std::size_t i = 0; i < decoded.rows.rows; ++i) {
      const Event row = decoded.rows.row(i);
      ASSERT_TRUE(row.object <= decoded.objects.size() && row.kind <= last_kind && row.reach <= Reach::inter_group)
          << round;
    }
  }
  EXPECT_GT(refused, 2500);
}

}  // namespace
}  // namespace plenum::trace::test
