#include "trace/views/views.hpp"

#include <fmt/format.h>

#include <array>
#include <future>
#include <numeric>

#include "trace/output/text.hpp"
#include "trace/views/access_series.hpp"
#include "trace/views/usage.hpp"

namespace plenum::trace {

TimeBins requested_bins(const Selection& selection, const ViewRequest& request, std::size_t rows_each) {
  constexpr std::size_t most_rows = 1'000'000;
  if (request.interval_ns <= 0) return TimeBins::at_most(25, selection.from_ns(), selection.to_ns());
  const TimeBins bins(selection.from_ns(), selection.to_ns(), request.interval_ns);
  if (bins.size() > most_rows / rows_each) {
    throw UsageError(
        fmt::format("an --interval of {} over {} gives more than {} rows; lengthen it, or narrow --from and --to",
                    format_seconds(to_seconds(request.interval_ns)),
                    format_seconds(to_seconds(bins.to_ns() - bins.from_ns())), format_count(most_rows)));
  }
  return bins;
}

void scan_ahead(Trace& trace, const Scan& scan, const std::function<void(const EventTable&)>& visit) {
  std::array<EventTable, 2> tables;
  std::size_t turn = 0;
  std::future<void> visiting;
  trace.scan(scan, [&](const EventTable& table) {
    const EventTable& copy = tables[turn++ % 2] = table;
    if (visiting.valid()) visiting.get();
    visiting = std::async(std::launch::async, [&visit, &copy] { visit(copy); });
    return true;
  });
  if (visiting.valid()) visiting.get();
}

std::vector<std::string> finish_view(TableWriter& writer, const Summary& summary, const std::vector<std::string>& own) {
  std::vector<std::string> notes = coverage_notes(summary);
  notes.insert(notes.end(), own.begin(), own.end());
  writer.finish(summary.complete(), notes);
  return notes;
}

std::vector<std::string> print_accesses(Trace& trace, const ViewRequest& request) {
  const Summary& summary = trace.summary();
  const Selection selection(summary, request.filters);
  const bool logged = has_events(summary);
  const TimeBins bins = logged ? requested_bins(selection, request) : TimeBins(0, summary.end_ns, summary.end_ns);
  AccessSeries series(bins);
  collect(trace, selection.scan(access_kinds, AccessSeries::columns), series);
  std::vector<AccessCounts> counts = series.counts();
  std::vector<std::string> notes;
  if (!logged) {
    for (const Total& total : summary.totals) {
      if (is_access(total.kind) && selection.has_object(total.object) && selection.has_rank(total.rank)) {
        counts.front().add(total.kind, total.reach, total.count);
      }
    }
    if (!selection.has_every_time())
      notes.emplace_back("These are the whole run's totals: --from and --to need events.");
  }

  const auto writer = TableWriter::create(request.format,
                                          {{"intervals",
                                            {{"from_seconds", Unit::instant},
                                             {"to_seconds", Unit::instant},
                                             {"reads_local", Unit::count},
                                             {"reads_intra_group", Unit::count},
                                             {"reads_inter_group", Unit::count},
                                             {"writes_local", Unit::count},
                                             {"writes_intra_group", Unit::count},
                                             {"writes_inter_group", Unit::count}}}},
                                          request.sink);
  writer->next_table();
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    const auto& [reads, writes] = counts[bin];
    writer->row({to_seconds(bins.begin_ns(bin)), to_seconds(bins.clamp(bins.begin_ns(bin + 1))), reads[0], reads[1],
                 reads[2], writes[0], writes[1], writes[2]});
  }
  return finish_view(*writer, summary, notes);
}

std::vector<std::string> print_usage(Trace& trace, const ViewRequest& request) {
  const Summary& summary = trace.summary();
  const bool logged = summary.rows > 0;
  const Selection selection(summary, request.filters);
  const RankSlots slots(summary);
  const TimeBins bins = logged ? requested_bins(selection, request, std::max<std::size_t>(slots.domains(), 1))
                               : TimeBins(0, summary.end_ns, summary.end_ns);
  TimeUsage time(summary, selection, bins);
  MemoryUsage memory(summary, selection, bins);
  collect(
      trace,
      selection.unfiltered(TimeUsage::kinds | MemoryUsage::kinds, TimeUsage::columns(summary) | MemoryUsage::columns),
      time, memory);

  const auto writer = TableWriter::create(request.format,
                                          {{"ranks",
                                            {{"role", Unit::text},
                                             {"rank", Unit::number},
                                             {"domain", Unit::number},
                                             {"utilisation", Unit::share},
                                             {"busy_seconds", Unit::duration},
                                             {"data_wait_seconds", Unit::duration},
                                             {"lock_wait_seconds", Unit::duration},
                                             {"barrier_seconds", Unit::duration},
                                             {"idle_seconds", Unit::duration},
                                             {"mpi_seconds", Unit::duration}}},
                                           {"memory",
                                            {{"from_seconds", Unit::instant},
                                             {"to_seconds", Unit::instant},
                                             {"domain", Unit::number},
                                             {"home_bytes", Unit::bytes},
                                             {"copy_bytes", Unit::bytes}}}},
                                          request.sink);
  writer->next_table();
  for (std::size_t place = 0; place < slots.size(); ++place) {
    const std::size_t slot =
        place + slots.servers() < slots.size() ? place + slots.servers() : slots.size() - 1 - place;
    const std::int32_t rank = slots.rank(slot);
    if (!selection.has_rank(rank)) continue;
    const ActivityTimes times = time.times(slot);
    const std::int64_t all = std::accumulate(times.begin(), times.end(), std::int64_t{0});
    writer->row({is_server(rank) ? "server" : "compute", is_server(rank) ? TableCell{} : std::int64_t{rank},
                 slots.domain(slot) < 0 ? TableCell{} : std::int64_t{slots.domain(slot)},
                 all > 0 ? to_seconds(times[0]) / to_seconds(all) : TableCell{}, to_seconds(times[0]),
                 to_seconds(times[1]), to_seconds(times[2]), to_seconds(times[3]), to_seconds(times[4]),
                 to_seconds(times[5])});
  }
  writer->next_table();
  const auto peaks = memory.peaks();
  for (std::size_t bin = 0; has_events(summary) && bin < bins.size(); ++bin) {
    for (const auto& [domain, levels] : peaks) {
      writer->row({to_seconds(bins.begin_ns(bin)), to_seconds(bins.clamp(bins.begin_ns(bin + 1))), std::int64_t{domain},
                   levels[bin].homes, levels[bin].copies});
    }
  }
  if (logged || selection.has_every_time()) return finish_view(*writer, summary, {});
  return finish_view(*writer, summary, {"These are the whole run's totals: --from and --to need events."});
}

}  // namespace plenum::trace
