#include "jobs.hpp"
#include "trace/store/journal.hpp"

namespace plenum::trace::test {
namespace {

namespace fs = std::filesystem;

// Written by version 1, and never to be written again: `traced-job known-counts` on two ranks with a manager each,
// of which the second was left as a journal. Reads of the table were filtered out to keep it small.
std::string first_format() { return plenum::test::source_file("tests/trace/format-1"); }

/// A copy of the kept trace, to be spoilt.
struct SpoiltTrace {
  SpoiltTrace() {
    fs::copy(first_format(), scratch.path(), fs::copy_options::recursive);
    sealed = files_under(scratch.path()).front();
  }
  void edit(const std::string& mode, const std::string& statement) const {
    const Outcome outcome =
        python({"-c", "import h5py, sys\nwith h5py.File(sys.argv[1], sys.argv[2]) as f: " + statement, sealed, mode});
    ASSERT_EQ(outcome.status, 0) << outcome;
  }

  Scratch scratch;
  fs::path sealed;
};

TEST(Format, VersionOneStaysReadable) {
  Trace trace = Trace::open({first_format()});
  const Counts counts = counts_of(trace.summary());
  EXPECT_EQ(counts.at({"table", 0, Kind::put, Reach::local}), 100U);
  EXPECT_EQ(counts.at({"table", 1, Kind::put, Reach::intra_group}), 100U);
  EXPECT_EQ(counts.at({"left/secret", 1, Kind::put, Reach::inter_group}), 1U);
  EXPECT_EQ(counts_of(scan_all(trace), trace.summary().objects), counts);
  for (const Event& event : scan_all(trace)) ASSERT_EQ(event.thread, 0U);
  for (const RankInfo& rank : trace.summary().ranks) EXPECT_EQ(rank.threads, 1U);
  EXPECT_THAT(trace.summary().problems, testing::Contains(HasSubstr("manager-1 lacks its last file")));
}

// Written by version 3 in exact mode, and never to be written again: a job that ended, and one that was killed.
TEST(Format, VersionThreeStaysReadable) {
  for (const char* run : {"ended", "killed"}) {
    Trace trace = Trace::open({plenum::test::source_file("tests/trace/format-3/") + run});
    const std::vector<ObjectInfo>& objects = trace.summary().objects;
    const std::vector<Event> events = scan_all(trace);
    EXPECT_EQ(counts_of(events, objects), counts_of(trace.summary()));
    EXPECT_EQ(trace.summary().run.mode, Mode::exact);
    const auto barrier = std::ranges::find(events, Kind::barrier, &Event::kind);
    ASSERT_NE(barrier, events.end());
    EXPECT_THAT(objects[barrier->site].path, HasSubstr(" /tmp/program\n"));
  }
}

TEST(Format, TheReferencesExampleAndH5dumpReadAFreshTrace) {
  const Scratch scratch;
  ASSERT_EQ(
      plenum::test::run({.command = {program("traced-job"), "known-counts"}, .options = "trace=" + scratch / "traces"})
          .status,
      0);
  const fs::path file = files_under(scratch.path()).at(0);
  const std::string reference = plenum::test::read_file(plenum::test::source_file("docs/trace-format.md"));
  const std::size_t start = reference.find("```python\n") + 10;
  const Outcome example =
      python({"-c", reference.substr(start, reference.find("```", start) - start), file.parent_path().parent_path()});
  EXPECT_THAT(example.out, HasSubstr("table get 70000\n")) << example;
  const Outcome dump = plenum::test::run({.command = {"h5dump", file}});
  EXPECT_EQ(dump.status, 0) << dump.err;
  EXPECT_THAT(dump.out, HasSubstr("\"left/secret\""));
  for (std::size_t kind = 0; kind < kind_count; ++kind) {
    EXPECT_NE(reference.find("`" + std::string(name_of(static_cast<Kind>(kind))) + "`"), std::string::npos)
        << "kind " << kind;
  }
}

TEST(Format, ANewerVersionIsRefusedByName) {
  const SpoiltTrace trace;
  trace.edit("r+", "f.attrs['format_version'] = 4");
  const Outcome outcome = tool({"summary", trace.scratch.path()});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr(trace.sealed.string() + " has format version 4"));
}

TEST(Format, AForeignFileIsNamedAndTheRestIsRead) {
  const SpoiltTrace trace;
  trace.edit("w", "f['data'] = [1, 2]");
  const Json summary = tool_json({"summary", trace.scratch.path()});
  EXPECT_FALSE(summary["complete"].boolean());
  EXPECT_THAT(summary["problems"].items().at(0).text(), HasSubstr("not a Plenum trace"));
  EXPECT_EQ(summary["objects"].items().back()["writes"].count(), 100U);
  const Outcome alone = tool({"summary", trace.sealed});
  EXPECT_EQ(alone.status, 2);
  EXPECT_THAT(alone.err, HasSubstr("not a Plenum trace"));
}

TEST(GatherCommand, SealsEveryJournalOfAJobThatWasKilledBetweenSegments) {
  const Scratch scratch;
  const SpoiltTrace trace;
  const fs::path folder = trace.sealed.parent_path().parent_path() / "manager-1";
  const Segment next{.manager = 1, .sequence = 1, .summary = Trace::open({folder}).summary()};
  const JournalWriter empty(journal_path(folder, 1), next, {});
  tool_json({"gather", trace.scratch.path(), "-o", scratch.path()});
  EXPECT_EQ(read_with_h5py(scratch.path())["files"].count(), 3U);
}

TEST(SummaryCommand, NarrowsAndSuggests) {
  const Json narrowed = tool_json({"summary", first_format(), "--object", "tab*", "--rank", "1"});
  EXPECT_EQ(narrowed["objects"].items().size(), 1U);
  EXPECT_EQ(narrowed["objects"].items().at(0)["intra_group"].count(), 100U);
  EXPECT_THAT(tool({"summary", first_format(), "--csv"}).out, HasSubstr("table,array,0,200,100,100,0,1600,"));
  EXPECT_THAT(tool({"summary", first_format()}).out, HasSubstr("fill <\"the\">\\ntable"));
  const Outcome misspelt = tool({"summary", first_format(), "--object", "tabel"});
  EXPECT_EQ(misspelt.status, 2);
  EXPECT_THAT(misspelt.err, HasSubstr("nearest are 'table'"));
  EXPECT_EQ(tool({"summary", first_format(), "--rank", "9"}).status, 2);
}

}  // namespace
}  // namespace plenum::trace::test
