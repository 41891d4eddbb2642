#include "farm/input/header.hpp"

#include "base/spelling.hpp"
#include "farm/input/csv.hpp"
#include "farm/input/pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace plenum::farm {
namespace {

constexpr std::size_t rows_searched = 100;

struct Sampled {
  std::uint64_t line;
  Words cells;

  std::size_t filled() const { return cells.size() - std::ranges::count(cells, ""); }
};

/// The first rows. A title may have any quotes, and those of other rows are judged once the separator is known.
std::vector<Sampled> sample(std::string_view text, char separator, std::uint64_t line) {
  std::vector<Sampled> rows;
  for (std::size_t faults = 0; faults < rows_searched; ++faults) {
    CsvReader reader(text, separator);
    reader.skip_to(line);
    try {
      while (rows.size() < rows_searched && reader.next()) {
        Words& cells = rows.emplace_back(Sampled{reader.row().line, reader.cells()}).cells;
        for (std::string& cell : cells) cell = std::string(trimmed(cell));
      }
      break;
    } catch (const BadLine&) {
      line = reader.row().line + 1;
      rows.push_back({reader.row().line, {}});
    }
  }
  return rows;
}

/// One guess at the header.
struct Reading {
  HeaderPlace place;
  std::size_t names_found = 0;
  bool heads_columns = false;  // it has several cells, and the next row has as many
  std::size_t width = 0;
  std::uint64_t rival_line = 0;  // a row above it that is as full

  /// A line that has all the names is the header. Failing that, the first that looks like one is, unless a title.
  auto merit(std::size_t names) const {
    const bool has_all = names > 0 && names_found == names;
    return std::tuple(names_found, !has_all && heads_columns, -static_cast<std::int64_t>(place.line), width);
  }
};

Reading read_as_header(const std::vector<Sampled>& rows, std::size_t index, char separator, const Words& names) {
  const Sampled& row = rows[index];
  Reading reading{{.separator = separator, .line = row.line, .title_line = index > 0 ? rows.front().line : 0}};
  reading.names_found = std::ranges::count_if(names, [&](const auto& name) { return has_column(row.cells, name); });
  reading.width = row.filled();
  reading.heads_columns =
      reading.width > 1 && (index + 1 == rows.size() || rows[index + 1].cells.size() == row.cells.size());
  // A title is one cell, or is set apart. Anything else may be data, as when the header was sorted in among the rows.
  if (index > 0 && rows[index - 1].line + 1 == row.line && rows[index - 1].filled() >= reading.width &&
      (reading.width > 1 || index > 1) && rows[index - 1].cells.size() == row.cells.size())
    reading.rival_line = rows[index - 1].line;
  return reading;
}

std::string name_of(char separator) { return separator == '\t' ? "tab" : fmt::format("'{}'", separator); }

}  // namespace

HeaderPlace find_header(std::string_view text, const Words& names, const Settings& settings) {
  std::string separators = ",;\t|";
  std::uint64_t first_line = 1;
  // Excel's way to name the separator.
  if (text.size() > 5 && lower_case(text.substr(0, 4)) == "sep=" && text[5] == '\n') {
    separators = text[4];
    first_line = 2;
  }
  if (settings.separator != 0) separators = settings.separator;
  if (settings.header_line != 0) first_line = settings.header_line;

  std::vector<Reading> readings;
  for (const char separator : separators) {
    const std::vector<Sampled> rows = sample(text, separator, first_line);
    const bool searches = settings.has_header && settings.header_line == 0;
    const std::size_t candidates = std::min(rows.size(), searches ? rows_searched : 1);
    for (std::size_t i = 0; i < candidates; ++i) readings.push_back(read_as_header(rows, i, separator, names));
  }
  if (readings.empty()) throw BadLine(first_line, "there is no header: the table is empty");

  const auto merit = [&](const Reading& reading) { return reading.merit(names.size()); };
  const Reading& best = *std::ranges::max_element(readings, {}, merit);
  for (const Reading& other : readings) {
    if (&other == &best || merit(other) != merit(best) || best.width < 2) continue;
    throw BadLine(best.place.line, fmt::format("the cells could be separated by {} or by {}: choose with --colsep",
                                               name_of(best.place.separator), name_of(other.place.separator)));
  }
  if (best.rival_line != 0 && best.names_found == names.size()) {
    throw BadLine(best.rival_line, fmt::format("this row is above the header in line {0}, but could be data: move it, "
                                               "or skip it with --header-line {0}",
                                               best.place.line));
  }
  HeaderPlace place = best.place;
  place.is_data = !settings.has_header;
  return place;
}

std::optional<std::size_t> find_column(const Words& header, std::string_view name) {
  if (const auto exact = std::ranges::find(header, name); exact != header.end()) return exact - header.begin();
  const auto alike = [wanted = lower_case(name)](const std::string& column) { return lower_case(column) == wanted; };
  if (std::ranges::count_if(header, alike) != 1) return std::nullopt;
  return std::ranges::find_if(header, alike) - header.begin();
}

}  // namespace plenum::farm
