#include "trace/views/selection.hpp"

#include <fmt/format.h>

#include <utility>

#include "trace/output/text.hpp"

namespace plenum::trace {

Selection::Selection(const Summary& summary, Scan scan)
    : scan_(std::move(scan)), end_ns_(std::max<std::int64_t>(summary.end_ns, 0)) {
  if (!scan_.objects.empty()) objects_.resize(summary.objects.size());
  for (const std::uint32_t object : scan_.objects) objects_.at(object) = 1;
}

Scan Selection::scan(KindSet kinds, ColumnSet columns) const {
  Scan chosen = scan_;
  chosen.kinds = kinds;
  chosen.columns = columns;
  return chosen;
}

Scan Selection::unfiltered(KindSet kinds, ColumnSet columns) const {
  return {.columns = columns, .kinds = kinds, .progress = scan_.progress};
}

std::string missing_events(const Summary& summary) {
  if (summary.run.mode == Mode::sample) {
    return "The run was traced with trace_mode=sample, which shows only how ranks spent their time; trace_mode=events "
           "records the rest.";
  }
  if (summary.run.mode == Mode::summary) {
    return "The run was traced with trace_mode=summary, so it has totals but no times or offsets; trace_mode=events "
           "records them.";
  }
  return summary.rows == 0 ? "The trace holds no events." : "";
}

std::vector<std::string> coverage_notes(const Summary& summary) {
  constexpr std::size_t most_problems = 20;
  std::vector<std::string> notes;
  if (std::string missing = missing_events(summary); !missing.empty()) notes.push_back(std::move(missing));
  if (summary.running) notes.emplace_back("The job is still running; this is what it has done so far.");
  if (summary.dropped > 0) {
    notes.push_back(fmt::format(
        "{} events were not logged, so they count in totals but not over time; free the disk or raise trace_budget.",
        format_count(summary.dropped)));
  }
  if (!summary.run.filters.empty()) {
    notes.push_back(fmt::format("The run left events out with {}; without that it records all.", summary.run.filters));
  }
  const std::size_t shown = std::min(summary.problems.size(), most_problems);
  for (std::size_t i = 0; i < shown; ++i) notes.push_back("The trace is incomplete: " + summary.problems[i]);
  if (shown < summary.problems.size()) {
    notes.push_back(fmt::format("plenum-trace summary lists {} more problems.", summary.problems.size() - shown));
  }
  return notes;
}

}  // namespace plenum::trace
