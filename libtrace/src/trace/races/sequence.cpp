#include "trace/races/sequence.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "trace/views/views.hpp"

namespace plenum::trace {

void scan_in_order(Trace& trace, const Scan& scan, const std::function<void(const Event&)>& visit) {
  constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  // By the number of rows up to a table's end: the earliest time in it or after it.
  std::map<std::uint64_t, std::int64_t> earliest;
  std::uint64_t rows = 0;
  Scan times = scan;
  times.columns = column::time_ns;
  times.progress = {};
  trace.scan(times, [&](const EventTable& table) {
    earliest[rows += table.rows] = std::ranges::min(table.time_ns);
    return true;
  });
  std::int64_t least = never;
  for (auto table = earliest.rbegin(); table != earliest.rend(); ++table)
    table->second = least = std::min(least, table->second);

  std::vector<Event> held, left;
  std::vector<std::pair<std::int64_t, std::size_t>> due;
  const auto pass_on_before = [&](std::int64_t end_ns) {
    due.clear();
    left.clear();
    for (std::size_t i = 0; i < held.size(); ++i) {
      if (held[i].time_ns < end_ns) {
        due.emplace_back(held[i].time_ns, i);
      } else {
        left.push_back(held[i]);
      }
    }
    std::ranges::stable_sort(due, {}, [](const auto& row) { return row.first; });
    for (const auto& [time_ns, i] : due) visit(held[i]);
    held.swap(left);
  };
  rows = 0;
  std::size_t pass_at = 0;
  scan_ahead(trace, scan, [&](const EventTable& table) {
    for (std::size_t i = 0; i < table.rows; ++i) held.push_back(table.row(i));
    const auto next = earliest.upper_bound(rows += table.rows);
    if (held.size() < pass_at || next == earliest.end()) return;
    pass_on_before(next->second);
    pass_at = held.size() + held.size() / 2;
  });
  pass_on_before(never);
}

}  // namespace plenum::trace
