#include <fmt/format.h>

#include <algorithm>

#include "trace/output/text.hpp"
#include "trace/views/views.hpp"

namespace plenum::trace {
namespace {

void sort_by_time(std::vector<Event>& rows) {
  const auto earlier = [](const Event& a, const Event& b) { return a.time_ns < b.time_ns; };
  if (!std::is_sorted(rows.begin(), rows.end(), earlier)) std::stable_sort(rows.begin(), rows.end(), earlier);
}

// The first `wanted` rows of the scan in order of time, after passing over `skipped` of those at its first instant.
std::vector<Event> earliest_rows(Trace& trace, Scan scan, std::size_t wanted, std::uint64_t skipped) {
  // Any `wanted` rows bound the time of the earliest ones, which lets the full scan pass over most files.
  Scan probe = scan;
  probe.columns = column::time_ns;
  std::uint64_t seen = 0;
  std::int64_t latest = scan.from_ns;
  trace.scan(probe, [&](const EventTable& table) {
    for (std::size_t i = 0; i < table.rows; ++i) latest = std::max(latest, table.time_ns[i]);
    seen += table.rows;
    return seen < wanted + skipped;
  });
  if (seen == 0) return {};
  scan.to_ns = latest;

  const std::size_t room = wanted + wanted / 2 + 1024;
  std::vector<Event> rows;
  rows.reserve(room);
  const auto trim = [&] {
    sort_by_time(rows);
    if (rows.size() < wanted) return;
    rows.resize(wanted);
    latest = rows.back().time_ns - 1;
  };
  trace.scan(scan, [&](const EventTable& table) {
    for (std::size_t i = 0; i < table.rows; ++i) {
      if (skipped > 0 && table.time_ns[i] == scan.from_ns) {
        --skipped;
      } else if (table.time_ns[i] <= latest) {
        rows.push_back(table.row(i));
        if (rows.size() == room) trim();
      }
    }
    return true;
  });
  trim();
  return rows;
}

// "[3, 0:512]" for an array access.
std::string indices_of(const ObjectInfo& object, const Event& event) {
  if (object.shape.empty() || !is_access(event.kind) || event.span == 0) return {};
  const IndexBox box = box_of(object, event.offset, event.span);
  // Of scattered elements only the first and the last are known, and they bound just the first dimension.
  const bool scattered = event.kind == Kind::gather || event.kind == Kind::scatter;
  std::string text = scattered ? "within [" : "[";
  for (std::size_t d = 0; d < box.dimensions; ++d) {
    if (d > 0) text += ", ";
    if (scattered && d > 0) {
      text += ':';
      continue;
    }
    text += std::to_string(box.begin[d]);
    if (box.end[d] != box.begin[d] + 1) text.append(":").append(std::to_string(box.end[d]));
  }
  return text + ']';
}

void write_event(TableWriter& writer, const Summary& summary, const Event& event) {
  const ObjectInfo& object = summary.objects[event.object];
  const std::string indices = indices_of(object, event);
  const bool access = is_access(event.kind);
  writer.row({to_seconds(event.time_ns), std::int64_t{event.rank}, object.path, name_of(event.kind),
              access ? name_of(event.reach) : TableCell{}, indices.empty() ? TableCell{} : indices, event.offset,
              event.bytes, std::uint64_t{event.count}, event.count > 1 ? std::int64_t{event.stride} : TableCell{},
              to_seconds(event.duration_ns), event.task == no_task ? TableCell{} : event.task,
              std::int64_t{event.thread}});
}

}  // namespace

std::vector<std::string> print_history(Trace& trace, const ViewRequest& request) {
  const Summary& summary = trace.summary();
  const auto writer = TableWriter::create(request.format,
                                          {{"events",
                                            {{"time_seconds", Unit::instant},
                                             {"rank", Unit::number},
                                             {"object", Unit::text},
                                             {"kind", Unit::text},
                                             {"reach", Unit::text},
                                             {"indices", Unit::text},
                                             {"offset", Unit::number},
                                             {"bytes", Unit::number},
                                             {"count", Unit::count},
                                             {"stride", Unit::number},
                                             {"duration_seconds", Unit::duration},
                                             {"task", Unit::number},
                                             {"thread", Unit::number}}}},
                                          request.sink);
  writer->next_table();
  Scan scan = Selection(summary, request.filters).scan(request.kinds, column::all & ~column::peer);
  std::uint64_t printed_at_start = 0;  // rows at scan.from_ns that earlier pages hold
  for (std::uint64_t left = request.limit;;) {
    const std::size_t page = std::min<std::uint64_t>(left, request.page_rows);
    // One more than is printed tells whether the history goes on.
    const std::vector<Event> rows = earliest_rows(trace, scan, page + 1, printed_at_start);
    for (std::size_t i = 0; i < std::min(page, rows.size()); ++i) {
      write_event(*writer, summary, rows[i]);
      printed_at_start = rows[i].time_ns == scan.from_ns ? printed_at_start + 1 : 1;
      scan.from_ns = rows[i].time_ns;
    }
    if (rows.size() <= page) return finish_view(*writer, summary, {});
    left -= page;
    if (left == 0) {
      return finish_view(*writer, summary,
                         {fmt::format("These are the first {} rows. Raise --limit, or go on with --from {:.9f}.",
                                      format_count(request.limit), to_seconds(rows.back().time_ns))});
    }
  }
}

}  // namespace plenum::trace
