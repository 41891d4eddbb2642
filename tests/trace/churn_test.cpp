// Objects that come and go.

#include "jobs.hpp"
#include "trace/manage/collector.hpp"
#include "trace/record/recorder.hpp"
#include "trace/store/store.hpp"

namespace plenum::trace::test {
namespace {

std::map<std::string, std::uint64_t> gets_by_path(const Summary& summary) {
  std::map<std::string, std::uint64_t> gets;
  for (const Total& total : summary.totals) {
    if (total.kind == Kind::get) gets[summary.objects[total.object].path] += total.count;
  }
  return gets;
}

TEST(Churn, AManagerHoldsFewOfTheDroppedObjectsAndItsFilesHoldThemAll) {
  constexpr std::uint64_t arrays = 20'000;
  constexpr std::uint32_t capacity = 4096;
  for (const Mode mode : {Mode::events, Mode::summary}) {
    const Scratch scratch;
    const Settings settings{.mode = mode};
    const RingMemory rings(1, Calibration::measure(), 0, capacity);
    const std::vector<RankInfo> ranks(1);
    Collector collector(rings, ranks, settings);
    Store store(scratch / "run", {.name = "run", .mode = mode}, 0, ranks, {.seal_in_background = false});
    Recorder recorder;
    recorder.attach(rings, 0, 0, settings);
    Batch batch;
    const auto collect = [&] {
      collector.collect(batch);
      store.add(0, batch);
    };

    std::map<std::string, std::uint64_t> expected{{"kept", arrays}};
    const Handle kept = recorder.define(array_named("kept", arrays + 1));
    for (std::uint64_t id = 1; id <= arrays; ++id) {
      const std::string path = std::to_string(id);
      const Handle array = recorder.define(array_named(path, id));
      for (std::uint64_t i = 0; i <= id % 3; ++i, ++expected[path])
        recorder.access(Kind::get, array, Reach::local, 0, 8, 8);
      recorder.access(Kind::get, kept, Reach::local, 0, 8, 8);
      recorder.forget(array);
      if (id % 100 == 0) collect();
    }
    recorder.close();
    collect();
    const Summary live = store.summary();
    EXPECT_LT(live.objects.size(), 5000U);
    EXPECT_LT(store.objects_of(0), 300U);
    EXPECT_EQ(gets_by_path(live).at("kept"), arrays);
    store.finish();

    const Trace trace = Trace::open({scratch.path()});
    EXPECT_THAT(trace.summary().problems, testing::IsEmpty());
    EXPECT_EQ(trace.summary().events(), live.events());
    EXPECT_TRUE(gets_by_path(trace.summary()) == expected);
  }
}

TEST(Churn, AJobsTraceTellsAllItsObjectsApart) {
  // The first is long enough for a manager to shed objects, and the last has a relay.
  for (const auto& [rounds, ranks, layout, transport] :
       {std::tuple(4500, 1, "", "memory"), std::tuple(100, 2, "servers=2,embed=true", "memory"),
        std::tuple(100, 4, "tracers=1,embed=true", "nodes")}) {
    const Scratch scratch;
    const Outcome outcome = plenum::test::run({.command = {program("traced-job"), "churn", std::to_string(rounds)},
                                               .ranks = ranks,
                                               .options = "trace=" + scratch.path().string() + " " + layout,
                                               .transport = transport});
    if (outcome.status == skipped) GTEST_SKIP() << outcome.err;
    ASSERT_EQ(outcome.status, 0) << outcome;
    const Trace trace = Trace::open({scratch.path()});
    EXPECT_THAT(trace.summary().problems, testing::IsEmpty());
    std::map<std::string, std::uint64_t> expected{{"kept", ranks * rounds}};
    for (int round = 0; round < rounds; ++round) expected["array " + std::to_string(round)] = ranks;
    EXPECT_TRUE(gets_by_path(trace.summary()) == expected);
    const auto count = [&](ObjectType type) {
      return std::ranges::count(trace.summary().objects, type, &ObjectInfo::type);
    };
    EXPECT_EQ(count(ObjectType::region), rounds);
    EXPECT_EQ(count(ObjectType::pool), (rounds + 7) / 8);
  }
}

}  // namespace
}  // namespace plenum::trace::test
