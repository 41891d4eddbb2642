#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/output/table.hpp"
#include "trace/views/selection.hpp"

namespace plenum::trace {

inline constexpr KindSet history_kinds = access_kinds | kinds_of(Kind::lock_wait, Kind::lock_hold);

struct ViewRequest {
  Scan filters{};  // objects, ranks, times and progress
  OutputFormat format = OutputFormat::text;
  Sink sink{};
  std::int64_t interval_ns = 0;       // of tables over time; 0 for a round one that gives about 20 rows
  KindSet kinds = history_kinds;      // of the history
  std::uint64_t limit = 1'000'000;    // on the history's rows
  std::size_t page_rows = 1'000'000;  // that the history sorts at a time
};

// Each view writes its tables and returns its notes: what is missing, and which option records it.
std::vector<std::string> print_accesses(Trace& trace, const ViewRequest& request);
std::vector<std::string> print_history(Trace& trace, const ViewRequest& request);
std::vector<std::string> print_usage(Trace& trace, const ViewRequest& request);
std::vector<std::string> print_tasks(Trace& trace, const ViewRequest& request);

/// The intervals of a table over time that has `rows_each` rows for each. UsageError if they are too many.
TimeBins requested_bins(const Selection& selection, const ViewRequest& request, std::size_t rows_each = 1);

/// Ends the tables, and returns the notes on the trace followed by the view's `own`.
std::vector<std::string> finish_view(TableWriter& writer, const Summary& summary, const std::vector<std::string>& own);

/// Passes the chosen rows to `visit` on another thread, while this one unpacks the next.
void scan_ahead(Trace& trace, const Scan& scan, const std::function<void(const EventTable&)>& visit);

/// Passes every chosen row to each collector's add().
template <class... Collectors>
void collect(Trace& trace, const Scan& scan, Collectors&... collectors) {
  scan_ahead(trace, scan, [&](const EventTable& table) { (collectors.add(table), ...); });
}

}  // namespace plenum::trace
