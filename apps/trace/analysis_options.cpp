#include "analysis_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "base/spelling.hpp"
#include "base/units.hpp"
#include "common/progress.hpp"
#include "trace/output/text.hpp"

namespace plenum::app {

std::int64_t parse_time(const std::string& typed) {
  std::map<std::string, double> units = base::time_units();
  units[""] = units.at("s");
  std::string text = base::lower_case(typed);
  text.erase(0, text.find_first_not_of(" \t"));
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string name(rest);
  std::erase_if(name, [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; });
  const auto unit = units.find(name);
  if (error != std::errc() || unit == units.end() || !(number >= 0 && number * unit->second < 1e18)) {
    throw UsageError(
        fmt::format("'{}' is not a time; give seconds, such as 1.5, or a unit, such as 250ms (ns, us, ms, s, min, h)",
                    trace::printable(typed)));
  }
  return std::llround(number * unit->second);
}

namespace {

[[noreturn]] void refuse_object(const trace::Summary& summary, const std::string& name) {
  std::set<std::string> paths;
  for (const trace::ObjectInfo& object : summary.objects) {
    if (!object.path.empty() && object.type != trace::ObjectType::site) paths.insert(object.path);
  }
  std::vector<std::string> nearest;
  // A name given without its groups is nearer than any misspelling.
  for (const std::string& path : paths) {
    if (path.ends_with('/' + name) && nearest.size() < 5) nearest.push_back(path);
  }
  if (nearest.empty()) nearest = base::nearest_names(name, {paths.begin(), paths.end()}, 3);
  for (std::string& path : nearest) path = '\'' + trace::printable(path) + '\'';
  throw UsageError(
      fmt::format("the trace has no object '{}'; {}", trace::printable(name),
                  nearest.empty() ? "it names none at all" : fmt::format("the nearest: {}", fmt::join(nearest, ", "))));
}

std::vector<std::uint32_t> find_objects(const trace::Summary& summary, const std::vector<std::string>& typed) {
  std::set<std::uint32_t> found;
  const auto add_if = [&](const auto& matches) {
    bool any = false;
    for (std::uint32_t object = 1; object < summary.objects.size(); ++object) {
      if (summary.objects[object].type == trace::ObjectType::site || !matches(summary.objects[object])) continue;
      found.insert(object);
      any = true;
    }
    return any;
  };
  for (const std::string& text : typed) {
    // An exact name comes first, since it may hold commas or wildcards.
    if (add_if([&](const trace::ObjectInfo& object) {
          return object.path == text || object.path.starts_with(text + '/');
        }))
      continue;
    const std::vector<std::string> patterns = trace::parse_patterns(text);
    if (patterns.empty()) refuse_object(summary, text);
    for (const std::string& pattern : patterns) {
      if (!add_if([&](const trace::ObjectInfo& object) { return trace::path_matches({pattern}, object.path); }))
        refuse_object(summary, pattern);
    }
  }
  return {found.begin(), found.end()};
}

trace::RankSet find_ranks(const trace::Summary& summary, const std::vector<std::string>& typed) {
  if (typed.empty()) return {};
  const std::string text = fmt::format("{}", fmt::join(typed, ","));
  trace::RankSet chosen = trace::parse_ranks(text);
  const trace::RankSlots slots(summary);
  std::vector<int> known;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    if (chosen.contains(slots.rank(slot))) return chosen;
    if (slot >= slots.servers()) known.push_back(slots.rank(slot));
  }
  throw UsageError(fmt::format("the trace has no rank '{}'; its compute ranks are: {}", trace::printable(text),
                               known.empty() ? "none" : trace::format_runs(known)));
}

}  // namespace

struct AnalysisCommand::State {
  std::string name;
  Work work;
  const Command& line;
  std::vector<std::string> paths{};
  std::vector<std::string> objects{};
  std::vector<std::string> ranks{};
  bool csv = false;
  const int* status = &success;
  trace::ViewRequest request{};

  int run() {
    if (csv && line.json()) throw UsageError("give --csv or --json, not both");
    if (request.filters.from_ns > request.filters.to_ns) throw UsageError("--from is after --to; swap them");
    trace::Trace trace = trace::Trace::open({paths.begin(), paths.end()});
    request.filters.objects = find_objects(trace.summary(), objects);
    request.filters.ranks = find_ranks(trace.summary(), ranks);
    request.format = line.json() ? trace::OutputFormat::json
                     : csv       ? trace::OutputFormat::csv
                                 : trace::OutputFormat::text;

    std::optional<Progress> progress;
    request.filters.progress = [&](std::uint64_t done, std::uint64_t all) {
      if (!progress) progress.emplace(name, all);
      progress->update(done);
      if (done >= all) progress.reset();
    };
    request.sink = [&](std::string_view text) {
      progress.reset();
      trace::write_standard_output(text);
    };
    try {
      std::vector<std::string> notes = work(trace, request);
      progress.reset();
      if (request.filters.from_ns > trace.summary().end_ns) {
        notes.push_back(fmt::format("The trace ends at {} s, before --from. A time without a unit is in seconds.",
                                    trace::to_seconds(trace.summary().end_ns)));
      }
      for (const std::string& note : notes) {
        if (!line.json()) fmt::print(stderr, "note: {}\n", trace::printable(note));
      }
    } catch (const trace::OutputClosed&) {
      return *status;
    }
    return *status;
  }
};

AnalysisCommand::AnalysisCommand(Command& parent, const std::string& name, const std::string& description, Work work)
    : state_(std::make_shared<State>(State{name, std::move(work), parent})),
      command_(parent.subcommand(name, description, [state = state_] { return state->run(); })) {
  command_
      .texts("DIR", state_->paths, "A trace directory (its newest run), a run's folder, or several parts of one run")
      .required();
}

trace::ViewRequest& AnalysisCommand::request() { return state_->request; }

AnalysisCommand& AnalysisCommand::with_status(const int& status) {
  state_->status = &status;
  return *this;
}

AnalysisCommand& AnalysisCommand::with_csv() {
  command_.flag("--csv", state_->csv, "Print CSV");
  return *this;
}

AnalysisCommand& AnalysisCommand::with_objects_and_ranks() {
  command_.texts("--object", state_->objects, "Only these objects: paths, groups or patterns, such as 'ocean/*/grid'")
      .value_name("PATH");
  command_.texts("--rank", state_->ranks, "Only these ranks, such as 0-3,8; s1 is the server of domain 1")
      .value_name("RANKS");
  return *this;
}

AnalysisCommand& AnalysisCommand::with_times() {
  trace::Scan& filters = request().filters;
  command_
      .parsed(
          "--from", [&filters](const std::string& text) { filters.from_ns = parse_time(text); },
          "Only from this time since the run began, such as 1.5 or 250ms")
      .value_name("TIME");
  command_
      .parsed(
          "--to", [&filters](const std::string& text) { filters.to_ns = parse_time(text); }, "Only up to this time")
      .value_name("TIME");
  return *this;
}

AnalysisCommand& AnalysisCommand::with_interval() {
  const auto parse = [&interval = request().interval_ns](const std::string& text) {
    interval = parse_time(text);
    if (interval == 0) throw UsageError("an interval must be 1ns or longer");
  };
  command_.parsed("--interval", parse, "The time that a row covers (default: a round one that gives up to 25 rows)")
      .value_name("TIME");
  return *this;
}

AnalysisCommand& AnalysisCommand::with_network(trace::Network& network) {
  command_
      .parsed(
          "--round-trip",
          [&network](const std::string& text) {
            network.round_trip_seconds = trace::to_seconds(parse_time(text));
            network.round_trip_given = true;
          },
          "The network's round trip, for estimates (default: 25us)")
      .value_name("TIME");
  command_.number("--bandwidth", network.bytes_per_second, "The network's bytes per second, for estimates", 1e3, 1e15);
  return *this;
}

}  // namespace plenum::app
