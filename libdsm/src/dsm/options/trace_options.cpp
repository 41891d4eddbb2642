#include "dsm/options/trace_options.hpp"

#include "base/spelling.hpp"
#include "trace/record/counters.hpp"

#include <plenum/error.hpp>

#include <cstdlib>

namespace plenum::dsm {
namespace {

std::filesystem::path parse_trace_directory(const std::string& value) {
  const std::string word = base::lower_case(value);
  if (word == "off" || word == "false" || word == "no") return {};
  if (word == "on" || word == "true" || word == "yes") {
    throw UsageError("it takes the directory to write to, as in trace=traces; for one of that name, write ./" + value);
  }
  // No shell expands a tilde in the middle of PLENUM_OPTIONS.
  const char* home = std::getenv("HOME");
  return home != nullptr && (value == "~" || value.starts_with("~/")) ? home + value.substr(1) : value;
}

std::chrono::nanoseconds parse_sample_interval(std::string_view value) {
  const std::chrono::nanoseconds interval = parse_duration(value);
  if (interval < std::chrono::microseconds(100) || interval > std::chrono::hours(1)) {
    throw UsageError("an interval is from 100us to 60min");
  }
  return interval;
}

}  // namespace

std::vector<Option> trace_options(trace::Settings& s) {
  using Text = const std::string&;
  return {
      {"trace", "a directory", "off", "Where each manager writes, on its own node. It is created if missing.",
       [&s](Text v) { s.directory = parse_trace_directory(v); }},
      {"trace_mode", "`events`, `summary`, `sample`, `exact`", "`events`",
       "Log every event, keep only totals, sample states, or log all that a check for races needs.",
       [&s](Text v) {
         s.mode = static_cast<trace::Mode>(parse_choice(v, {"events", "summary", "sample", "exact"}));
       }},
      {"trace_interval", "a time, from `100us`", "`10ms`", "The mean time between samples.",
       [&s](Text v) { s.sample_interval = parse_sample_interval(v); }},
      {"trace_objects", "paths, groups or patterns, such as `grid+ocean+tmp*`", "all",
       "The arrays, variables and mutexes to record.",
       [&s](Text v) { s.objects = trace::parse_patterns(s.filter_options["trace_objects"] = v); }},
      {"trace_kinds", "kinds or families of events, such as `writes+locks`", "all", "The events to record.",
       [&s](Text v) { s.kinds = trace::parse_kinds(s.filter_options["trace_kinds"] = v); }},
      {"trace_ranks", "ranks, such as `0-3+8+servers`", "all", "The ranks and servers to record.",
       [&s](Text v) { s.ranks = trace::parse_ranks(s.filter_options["trace_ranks"] = v); }},
      {"trace_counters", "`perf`'s events, such as `cycles+page-faults`", "none", "What to count in each region.",
       [&s](Text v) { s.counters = trace::parse_counters(v); }},
      {"trace_paused", "`true`, `false`", "`false`",
       "Record nothing of a compute rank until it calls `Tracing::resume()`.",
       [&s](Text v) { s.paused = parse_bool(v); }},
      {"trace_budget", "a size, such as `2GiB`", "no limit",
       "The disk space of each manager. Past it, only totals are kept.",
       [&s](Text v) { s.budget_bytes = parse_size(v); }},
  };
}

}  // namespace plenum::dsm
