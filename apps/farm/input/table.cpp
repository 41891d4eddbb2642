#include "farm/input/table.hpp"

#include "farm/input/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace plenum::farm {
namespace {

void check_row(const Words& cells, const Table& table, std::uint64_t line) {
  const std::size_t columns = table.header.size();
  const auto mismatch = [&](std::size_t count, std::string_view fix) {
    return BadLine(line, fmt::format("the row has {} cell{}, but line {} has {}: {}", count, count == 1 ? "" : "s",
                                     table.place.line, columns, fix));
  };
  if (cells.size() < columns) throw mismatch(cells.size(), "complete this short row, or remove it");
  if (filled_width(cells) > columns)
    throw mismatch(filled_width(cells), "name each column, and put quotes around a cell that holds the separator");
  if (std::ranges::equal(table.header, std::span(cells).first(columns), {}, {}, trimmed))
    throw BadLine(line, fmt::format("the header of line {} is repeated: remove this row", table.place.line));
}

}  // namespace

Table read_header(std::string_view text, HeaderPlace place) {
  CsvReader reader(text, place.separator);
  reader.skip_to(place.line);
  reader.next();
  if (place.is_data) return {place, Words(reader.cells().size()), {}};
  Table table{place, {}, {}};
  std::map<std::string_view, std::size_t> seen;
  for (const std::string& cell : reader.cells()) {
    const std::string_view name = trimmed(cell);
    table.header.emplace_back(name);
    if (const auto [first, is_new] = seen.emplace(name, table.header.size()); !is_new && !name.empty()) {
      throw BadLine(place.line, fmt::format("the header '{}' is repeated, in columns {} and {}: rename one",
                                            excerpt(name), first->second, table.header.size()));
    }
  }
  table.header.resize(filled_width(table.header));
  if (table.header.empty()) throw BadLine(place.line, "the header has only spaces: name the columns");
  return table;
}

void read_rows(std::string_view text, Table& table) {
  CsvReader reader(text, table.place.separator);
  reader.skip_to(table.place.line);
  if (!table.place.is_data) reader.next();
  while (reader.next()) {
    check_row(reader.cells(), table, reader.row().line);
    add_row(table.rows, reader.row());
  }
}

Words cells_of(std::string_view text, const Table& table, Row row) {
  CsvReader reader(text.substr(row.offset, row.size), table.place.separator);
  reader.next();
  return {reader.cells().begin(), reader.cells().begin() + table.header.size()};
}

}  // namespace plenum::farm
