#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "trace/model/event.hpp"

namespace plenum::trace {

/// A set of columns, one bit each.
using ColumnSet = std::uint32_t;
namespace column {
inline constexpr ColumnSet time_ns = 1U << 0, duration_ns = 1U << 1, rank = 1U << 2, kind = 1U << 3, object = 1U << 4,
                           offset = 1U << 5, bytes = 1U << 6, span = 1U << 7, reach = 1U << 8, count = 1U << 9,
                           stride = 1U << 10, task = 1U << 11, peer = 1U << 12, thread = 1U << 13, site = 1U << 14,
                           all = (1U << 15) - 1;
}  // namespace column
inline constexpr std::size_t column_count = 15;

/// Events by column. A column holds `rows` values, or none if it was not asked for.
struct EventTable {
  std::size_t rows = 0;
  std::vector<std::int64_t> time_ns;
  std::vector<std::int64_t> duration_ns;
  std::vector<std::int32_t> rank;
  std::vector<Kind> kind;
  std::vector<std::uint32_t> object;
  std::vector<std::uint64_t> offset;
  std::vector<std::uint64_t> bytes;
  std::vector<std::uint64_t> span;
  std::vector<Reach> reach;
  std::vector<std::uint32_t> count;
  std::vector<std::int32_t> stride;
  std::vector<std::int64_t> task;
  std::vector<std::int32_t> peer;
  std::vector<std::uint32_t> thread;
  std::vector<std::uint32_t> site;

  /// Row i, with Event's defaults for absent columns.
  Event row(std::size_t i) const;
  void set(std::size_t i, const Event& event);
  void push_back(const Event& event);
  /// Appends rows [first, first + n) of a table that has every column.
  void append(const EventTable& other, std::size_t first, std::size_t n);
  void resize(std::size_t n, ColumnSet columns = column::all);
  void clear() { resize(0); }

  bool operator==(const EventTable&) const = default;
};

/// Calls visit(number, name, pointer to EventTable's member, pointer to Event's member) for each column in turn.
template <class Visit>
constexpr void for_each_column(Visit&& visit) {
  visit(0U, "time_ns", &EventTable::time_ns, &Event::time_ns);
  visit(1U, "duration_ns", &EventTable::duration_ns, &Event::duration_ns);
  visit(2U, "rank", &EventTable::rank, &Event::rank);
  visit(3U, "kind", &EventTable::kind, &Event::kind);
  visit(4U, "object", &EventTable::object, &Event::object);
  visit(5U, "offset", &EventTable::offset, &Event::offset);
  visit(6U, "bytes", &EventTable::bytes, &Event::bytes);
  visit(7U, "span", &EventTable::span, &Event::span);
  visit(8U, "reach", &EventTable::reach, &Event::reach);
  visit(9U, "count", &EventTable::count, &Event::count);
  visit(10U, "stride", &EventTable::stride, &Event::stride);
  visit(11U, "task", &EventTable::task, &Event::task);
  visit(12U, "peer", &EventTable::peer, &Event::peer);
  visit(13U, "thread", &EventTable::thread, &Event::thread);
  visit(14U, "site", &EventTable::site, &Event::site);
}

inline void EventTable::set(std::size_t i, const Event& event) {
  for_each_column([&](unsigned, const char*, auto values, auto field) { (this->*values)[i] = event.*field; });
}

}  // namespace plenum::trace
