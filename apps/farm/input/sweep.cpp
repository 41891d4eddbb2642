#include "farm/input/sweep.hpp"

#include "farm/input/words.hpp"
#include "farm/messages.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace plenum::farm {

Sweep::Sweep(const Settings& settings, Buffer text)
    : text_(std::move(text)), is_table_(settings.is_table), shell_(settings.shell) {
  try {
    tidy(text_);
    if (!settings.pattern.empty()) pattern_.emplace(settings.pattern);
    if (is_table_) table_ = read_header(text_of(text_), find_header(text_of(text_), pattern_->names(), settings));
    if (pattern_) pattern_->bind(table_.header);
    if (is_table_) check_header(settings);
    is_table_ ? read_rows(text_of(text_), table_) : read_lines();
    if (pattern_) check_script();
  } catch (const BadLine& error) {
    throw UsageError(fmt::format("{}, {}", settings.input_name(), error.what()));
  } catch (const UsageError& error) {
    if (!is_table_) throw;
    throw UsageError(fmt::format("{}, line {}: {}", settings.input_name(), table_.place.line, error.what()));
  }
  if (size() == 0) fmt::print(stderr, "plenum-farm: {} has nothing to run\n", settings.input_name());
  if (table_.place.title_line != 0) {
    fmt::print(stderr, "plenum-farm: {}: the header is in line {}, and what is above it is skipped\n",
               settings.input_name(), table_.place.line);
  }
}

/// Where the command names no column, nothing shows that the table has a header.
void Sweep::check_header(const Settings& settings) const {
  if (!settings.has_header || settings.header_line != 0 || !pattern_->names().empty()) return;
  throw BadLine(table_.place.line,
                fmt::format("this could be a header or data, since the command names no column: use names as in "
                            "{{{}}}, or give --header-line {} or --no-header",
                            excerpt(table_.header.back()), table_.place.line));
}

void Sweep::check_script() const {
  const std::vector<std::size_t> columns = pattern_->columns_in_script();
  for (std::size_t row = 0; row < size() && !columns.empty(); ++row) {
    const Words values = cells(row);
    for (const std::size_t column : columns) {
      if (is_plain(values[column])) continue;
      throw BadLine(line(row), fmt::format("a shell would take '{}' for a part of its script: hand it over as an "
                                           "argument, as in -- sh -c 'cat \"$1\"' sh {{{}}}",
                                           excerpt(values[column]), is_table_ ? std::to_string(column + 1) : ""));
    }
  }
}

void Sweep::read_lines() {
  const std::string_view text = text_of(text_);
  for (Row row{.line = 1}; row.offset < text.size(); row.offset += row.size + 1, ++row.line) {
    row.size = std::min(text.find('\n', row.offset), text.size()) - row.offset;
    const std::string_view line = text.substr(row.offset, row.size);
    if (row.size <= longest_row && is_blank(line)) continue;
    add_row(table_.rows, row);
    const std::size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
    if (!pattern_ && backslashes % 2 == 1)
      throw BadLine(row.line, "it ends in a backslash, but each line is a command of its own: join the lines");
  }
}

bool Sweep::is_blank(std::string_view line) const {
  line = trimmed(line);
  return line.empty() || (!pattern_ && line.starts_with('#'));
}

std::optional<std::size_t> Sweep::row_of(std::uint64_t number) const {
  if (is_table_) return number >= 1 && number <= size() ? std::optional(number - 1) : std::nullopt;
  const auto found = std::ranges::lower_bound(table_.rows, number, {}, &Row::line);
  if (found == table_.rows.end() || found->line != number) return std::nullopt;
  return found - table_.rows.begin();
}

Words Sweep::cells(std::size_t row) const {
  const Row& place = table_.rows[row];
  if (is_table_) return cells_of(text_of(text_), table_, place);
  return {std::string(text_of(text_).substr(place.offset, place.size))};
}

Words Sweep::words(std::size_t row) const {
  if (pattern_) return pattern_->fill(cells(row), number(row));
  return {shell_, "-c", cells(row).front()};
}

std::string Sweep::command(std::size_t row) const { return pattern_ ? join_words(words(row)) : cells(row).front(); }

bool Sweep::is_command(std::size_t row, std::string_view command) const {
  return pattern_ ? split_words(command) == words(row) : trimmed(command) == trimmed(cells(row).front());
}

}  // namespace plenum::farm
