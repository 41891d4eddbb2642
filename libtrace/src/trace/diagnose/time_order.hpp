#pragma once

#include <algorithm>
#include <vector>

#include "trace/model/event_table.hpp"

namespace plenum::trace {

/// Holds rows back to pass them on in order of time, since a trace has those of a rank's threads in batches.
class TimeOrder {
 public:
  template <class Visit>
  void add(const EventTable& table, const Visit& visit) {
    constexpr std::size_t room = std::size_t{1} << 19U;
    for (std::size_t i = 0; i < table.rows; ++i) rows_.push_back(table.row(i));
    if (rows_.size() >= room) pass_on(rows_.size() - room / 2, visit);
  }

  template <class Visit>
  void finish(const Visit& visit) {
    pass_on(rows_.size(), visit);
  }

 private:
  template <class Visit>
  void pass_on(std::size_t count, const Visit& visit) {
    constexpr std::size_t table_rows = 4096;
    std::ranges::stable_sort(rows_, {}, &Event::time_ns);
    EventTable table;
    for (std::size_t first = 0; first < count; first += table_rows) {
      table.resize(std::min(table_rows, count - first));
      for (std::size_t i = 0; i < table.rows; ++i) table.set(i, rows_[first + i]);
      visit(table);
    }
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(count));
  }

  std::vector<Event> rows_;
};

}  // namespace plenum::trace
