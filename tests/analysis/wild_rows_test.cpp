#include <gtest/gtest.h>

#include <random>

#include "common/json.hpp"
#include "support/scratch.hpp"
#include "synthetic.hpp"
#include "trace/diagnose/diagnose.hpp"
#include "trace/export/export.hpp"
#include "trace/report/report.hpp"

namespace plenum::trace {
namespace {

// Rows and objects that no job would record, but that the reader lets through.
void write_wild_trace(const std::filesystem::path& directory, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto wild = [&] { return random() % 8 == 0 ? random() >> (random() % 64) : random() % 40; };
  Synthetic job(directory, 4, 1 + static_cast<int>(seed % 3));
  std::vector<std::uint32_t> objects{no_object, job.world, job.group("odd", {1, 3, 77, -5})};
  for (int i = 0; i < 14; ++i) {
    ObjectInfo object{.type = i < 8 ? ObjectType::array : static_cast<ObjectType>(i - 6),
                      .path = "o" + std::to_string(i),
                      .group = random() % 2 == 0 ? "odd" : "",
                      .element_bytes = wild(),
                      .home = static_cast<HomePolicy>(random() % 4)};
    for (std::uint64_t d = random() % 5; d > 0; --d) {
      object.shape.push_back(wild());
      object.block.push_back(wild());
    }
    objects.push_back(job.define(object));
  }
  for (int i = 0; i < 3000; ++i) {
    const int rank = static_cast<int>(random() % 5) - 1;
    job.now(rank) += static_cast<std::int64_t>(random() % 3 * 1000);
    job.span({.duration_ns = static_cast<std::int64_t>(random() % 2 * (random() % (job.now(rank) + 1))),
              .rank = rank,
              .kind = static_cast<Kind>(random() % (kind_count - 2)),
              .object = objects[random() % objects.size()],
              .offset = wild(),
              .bytes = wild() % (1U << 20U),
              .span = wild(),
              .reach = static_cast<Reach>(random() % 3),
              .count = 1 + static_cast<std::uint32_t>(wild() % (1U << 30U)),
              .stride = static_cast<std::int32_t>(wild() - 20),
              .peer = static_cast<std::int32_t>(wild() - 1),
              .thread = seed % 2 == 0 ? 0 : static_cast<std::uint32_t>(random() % 3 * 1000)});
  }
  job.finish();
}

TEST(WildRows, EveryCommandStillGivesAValidDocument) {
  std::size_t findings = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const test::Scratch scratch;
    write_wild_trace(scratch / "trace", seed);
    Trace trace = Trace::open({scratch / "trace"});
    std::string out;
    const ViewRequest request{.format = OutputFormat::json, .sink = [&](std::string_view piece) { out += piece; }};
    for (const auto print : {print_accesses, print_history, print_usage, print_tasks}) {
      print(trace, request);
      EXPECT_TRUE(app::Json::parse(std::exchange(out, {}))["complete"].boolean());
    }
    print_diagnosis(trace, request, {});
    const app::Json diagnosis = app::Json::parse(std::exchange(out, {}));
    EXPECT_TRUE(diagnosis["complete"].boolean());
    for (const app::Json& finding : diagnosis["findings"].items()) {
      ++findings;
      EXPECT_GT(finding["cost_seconds"].number(), 0);
    }
    EXPECT_EQ(export_perfetto(trace, {}, request.sink), trace.summary().rows);
    EXPECT_TRUE(app::Json::parse(std::exchange(out, {})).contains("traceEvents"));
    write_report(trace, request, {});
    EXPECT_TRUE(out.ends_with("</html>\n"));
#ifdef PLENUM_HAS_OTF2
    EXPECT_EQ(export_otf2(trace, {}, scratch / "otf2"), trace.summary().rows);
#endif
  }
  EXPECT_GT(findings, 0U) << "the rows are too tame to test the detectors";
}

}  // namespace
}  // namespace plenum::trace
