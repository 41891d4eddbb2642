#include "farm/settings.hpp"

#include "base/spelling.hpp"
#include "base/units.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace plenum::farm {
namespace {

bool names_a_table(std::string_view path) {
  const std::string name = lower_case(path);
  return name.ends_with(".csv") || name.ends_with(".tsv");
}

}  // namespace

Timeout parse_timeout(std::string_view text) {
  std::map<std::string, double> units = time_units();
  units.insert({{"m", 60e9}, {"d", 86400e9}});
  std::string typed = lower_case(text);
  std::erase(typed, ' ');
  const auto refusal = [&] {
    return UsageError(fmt::format("expected a time above 0, such as 90, 250ms, 10m, 1h30m or 200%, not '{}'", text));
  };

  double nanoseconds = 0;
  const char* const end = typed.data() + typed.size();
  for (const char* at = typed.data(); at != end;) {
    double number = 0;
    const auto parsed = std::from_chars(at, end, number, std::chars_format::fixed);
    if (parsed.ec != std::errc{} || !(number >= 0 && number < 1e18)) throw refusal();
    const bool is_first = at == typed.data();
    at = std::find_if(parsed.ptr, end, [](unsigned char c) { return std::isdigit(c) != 0; });
    const std::string unit(parsed.ptr, at);
    if (unit == "%" && is_first && at == end && number > 0) return {.of_median = number / 100};
    // The 30 of 1h30 could be minutes or seconds.
    const auto found = units.find(unit.empty() && is_first ? "s" : unit);
    if (found == units.end()) throw refusal();
    nanoseconds += number * found->second;
  }
  if (nanoseconds < 1 || nanoseconds > 0x1p60) throw refusal();
  return {.fixed = std::chrono::nanoseconds(static_cast<std::int64_t>(nanoseconds))};
}

char parse_separator(std::string_view text) {
  if (text == "\\t" || lower_case(text) == "tab") return '\t';
  if (text.size() == 1 && text != "\"" && text != "\n") return text.front();
  throw UsageError(fmt::format("expected one character, or tab, not '{}'", text));
}

void check(const Settings& settings) {
  if (settings.is_table && settings.pattern.empty())
    throw UsageError("--table needs a command after --, such as: -- ./model --rate {rate}");
  if (!settings.is_table && settings.pattern.empty() && names_a_table(settings.input)) {
    throw UsageError(fmt::format("each line of {0} would be run by a shell: for a table, write --table {0} -- COMMAND",
                                 settings.input));
  }
  if (settings.resume != Resume::no && settings.joblog.empty() && settings.results.empty())
    throw UsageError("to resume, name the earlier run's --joblog FILE or --results DIR");
  if (settings.joblog == "-") throw UsageError("--joblog needs a file, since standard output is the commands'");
  const std::string& results = settings.results;
  if (names_a_table(results) || lower_case(results).ends_with(".json") || results.find('{') != std::string::npos)
    throw UsageError(fmt::format("--results takes a plain directory, not a file or a pattern such as '{}'", results));
}

}  // namespace plenum::farm
