// The race check against a model, on real ranks and on made-up traces.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "scripts.hpp"
#include "support/job.hpp"
#include "synthetic.hpp"
#include "trace/races/checker.hpp"
#include "trace/races/races.hpp"
#include "trace/races/sequence.hpp"

namespace plenum::trace {
namespace {

using test::Scratch;

/// By the arrays' paths.
std::map<std::string, std::set<int>> racing_elements_in(const std::string& folder) {
  Trace trace = Trace::open({folder});
  std::map<std::string, std::set<int>> found;
  Checker checker(trace.summary(), [&](const Shadow::Stretch& stretch, const Mark&, const Mark&) {
    for (std::uint64_t i = stretch.begin; i < stretch.end; ++i)
      found[trace.summary().objects[stretch.object].path].insert(static_cast<int>(i));
  });
  scan_in_order(trace, {.kinds = Checker::kinds}, [&](const Event& event) { checker.add(event); });
  checker.finish();
  EXPECT_THAT(checker.ordering().ranks_taken_whole(), testing::IsEmpty());
  return found;
}

void compare_with_the_model(std::uint64_t first, std::uint64_t count, const std::string& layout) {
  const Scratch scratch;
  const test::Outcome job = test::run(
      {.command = {test::program("plenum-run"), "-n", "4", "--trace", scratch / "trace", test::program("play-scripts"),
                   scratch / "baton", std::to_string(first), std::to_string(count)},
       .options = "trace_mode=exact" + layout,
       .timeout = std::chrono::seconds(200)});
  ASSERT_EQ(job.status, 0) << job;
  auto found = racing_elements_in(scratch / "trace");
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const std::set<int> expected = scripts::racing_elements(scripts::script_for(seed));
    EXPECT_EQ(found[std::to_string(seed)], expected) << "seed " << seed;
    EXPECT_EQ(expected.empty(), seed % 2 == 0) << "seed " << seed;
  }
}

TEST(SeededPrograms, HaveTheRacesOfTheModelInOneDomain) { compare_with_the_model(0, 1000, ""); }
TEST(SeededPrograms, HaveTheRacesOfTheModelInSeveral) { compare_with_the_model(1000, 100, ",servers=2,embed=true"); }

class MadeUpRaces : public testing::Test {
 protected:
  void order(int rank, Kind kind, Tie tie, std::uint64_t id = 0, std::uint64_t span = 0) {
    job.now(rank) += 10;
    job.add({.rank = rank, .kind = kind, .offset = id, .span = span, .peer = static_cast<std::int32_t>(tie)});
  }
  std::vector<Race> races() {
    job.finish();
    Trace trace = Trace::open({scratch.path()});
    return find_races(trace, {}).races;
  }

  Scratch scratch;
  Synthetic job{scratch.path(), 2, 2, {.mode = Mode::exact}, 2};
  std::uint32_t data = job.array("data", {5000}, {512});
};

TEST_F(MadeUpRaces, AMessageOrdersEvenIfTheClocksSayThatItCameBeforeItWent) {
  job.now(0) = 50'000;
  job.access(0, Kind::put, data, 0, 3000);
  order(0, Kind::release, Tie::fence);
  order(0, Kind::release, Tie::message, 7);
  job.access(0, Kind::put, data, 2999, 3000);
  order(1, Kind::acquire, Tie::message, 7);
  order(1, Kind::acquire, Tie::fence);
  job.access(1, Kind::get, data, 0, 5000);
  const std::vector<Race> found = races();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].count, 1);
  EXPECT_EQ(found[0].indices.begin[0], 2999);
}

TEST_F(MadeUpRaces, AReceiveWhoseSenderIsNotInTheTraceOrdersNothing) {
  job.access(0, Kind::put, data, 1000, 3000);
  order(1, Kind::acquire, Tie::message, 7);
  order(1, Kind::acquire, Tie::fence);
  job.access(1, Kind::get, data, 0, 2000);
  const std::vector<Race> found = races();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(std::pair(found[0].indices.begin[0], found[0].indices.end[0]), std::pair(1000UL, 2000UL));
}

TEST_F(MadeUpRaces, AnAccessIsRememberedThroughManyOthers) {
  job.access(0, Kind::put, data, 4999, 5000);
  for (std::uint64_t step = 0; step < 600'000; ++step) {
    job.access(1, Kind::put, data, step % 4999, step % 4999 + 1);
    order(1, Kind::release, Tie::object, 1);
  }
  job.access(1, Kind::get, data, 0, 5000);
  const std::vector<Race> found = races();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].count, 1);
  EXPECT_EQ(found[0].first.kind, "put");
}

}  // namespace
}  // namespace plenum::trace
