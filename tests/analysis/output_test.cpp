#include <gtest/gtest.h>

#include <random>

#include "common/json.hpp"
#include "trace/output/table.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

std::string two_tables(OutputFormat format) {
  std::string out;
  const auto writer = TableWriter::create(
      format,
      {{"objects", {{"path", Unit::text}, {"reads", Unit::count}, {"wait_seconds", Unit::duration}}},
       {"ranks", {{"rank", Unit::number}, {"reads", Unit::count}}}},
      [&](std::string_view piece) { out += piece; });
  writer->next_table();
  writer->row({"网格", std::uint64_t{1234567}, 0.25});
  writer->row({"=a,\"b\"\n", std::uint64_t{3}, TableCell{}});
  writer->next_table();
  writer->row({std::int64_t{7}, std::uint64_t{9}});
  writer->finish(false, {"a note"});
  return out;
}

TEST(Tables, TextAlignsWideLettersAndShowsControlCharacters) {
  EXPECT_EQ(two_tables(OutputFormat::text),
            "path          reads    wait\n"
            "网格      1,234,567  250 ms\n"
            "=a,\"b\"\\n          3       -\n"
            "\n"
            "rank  reads\n"
            "   7      9\n");
}

TEST(Tables, CsvIsOneTableAndDisarmsFormulas) {
  EXPECT_EQ(two_tables(OutputFormat::csv),
            "table,path,reads,wait_seconds,rank\n"
            "objects,网格,1234567,0.25,\n"
            "objects,\"'=a,\"\"b\"\"\n\",3,,\n"
            "ranks,,9,,7\n");
}

TEST(Tables, JsonKeepsNamesAsTheyAre) {
  EXPECT_EQ(app::Json::parse(two_tables(OutputFormat::json)), app::Json::parse(R"({
      "objects": [{"path": "网格", "reads": 1234567, "wait_seconds": 0.25},
                  {"path": "=a,\"b\"\n", "reads": 3, "wait_seconds": null}],
      "ranks": [{"rank": 7, "reads": 9}], "complete": false, "notes": ["a note"]})"));
}

TEST(Text, AnyBytesGiveValidJsonAndOneTerminalLine) {
  const std::vector<std::string> pieces{"<",    "\"",   "\\",   "\n",   "\x1b", "é", "网", "\xe2\x80\xa8",
                                        "\xff", "\xc0", "\xed", "\xa0", "\x80", "a", "😀",  std::string(1, '\0')};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (unsigned length = random() % 8; length > 0; --length) text += pieces[random() % pieces.size()];
    std::string json;
    append_json_string(json, text);
    EXPECT_EQ(json.find_first_of("<\n\x1b"), std::string::npos);
    const std::string parsed = app::Json::parse(json).text();
    if (parsed.find("\xef\xbf\xbd") == std::string::npos) {
      EXPECT_EQ(parsed, text);
    }
    EXPECT_EQ(printable(text).find_first_of(std::string_view("\n\x1b\xff\0", 4)), std::string::npos);
  }
}

TEST(Text, FormatsQuantities) {
  EXPECT_EQ(format_seconds(25e-6), "25.0 us");
  EXPECT_EQ(format_seconds(0.99999), "1.00 s");
  EXPECT_EQ(format_seconds(4000), "4000 s");
  EXPECT_EQ(format_bytes(1023), "1023 B");
  EXPECT_EQ(format_bytes(4096), "4.00 KiB");
  EXPECT_EQ(format_count(100), "100");
  EXPECT_EQ(format_count(1000), "1,000");
  EXPECT_EQ(format_runs(std::vector{0, 1, 2, 3, 5, 6, 9}), "0-3, 5, 6, 9");
  EXPECT_EQ(shortened("aéééz", 4), "a...z");
  EXPECT_EQ(wrap("first of all `a b`", "", 16), "first of all\n`a b`\n");
  EXPECT_EQ(wrap("one two three", "  ", 9), "  one two\n  three\n");
}

}  // namespace
}  // namespace plenum::trace
