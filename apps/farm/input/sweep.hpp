#pragma once

#include "farm/input/pattern.hpp"
#include "farm/input/table.hpp"

namespace plenum::farm {

/// The commands of an input: one for each row. Each is worked out when it is asked for.
class Sweep {
 public:
  /// Checks all of the input. Throws UsageError.
  Sweep(const Settings& settings, Buffer text);

  std::size_t size() const { return table_.rows.size(); }
  /// As GNU parallel counts: a table's rows, or all lines, from 1.
  std::uint64_t number(std::size_t row) const { return is_table_ ? row + 1 : table_.rows[row].line; }
  std::optional<std::size_t> row_of(std::uint64_t number) const;
  std::uint64_t line(std::size_t row) const { return table_.rows[row].line; }

  /// Empty unless the input is a table.
  const Words& header() const { return table_.header; }
  /// A table's cells, or else the line.
  Words cells(std::size_t row) const;
  /// The program and its arguments.
  Words words(std::size_t row) const;
  /// As a line for a shell.
  std::string command(std::size_t row) const;
  /// Whether this is the row's command, however it is quoted.
  bool is_command(std::size_t row, std::string_view command) const;
  /// Whether a line has no command in it.
  bool is_blank(std::string_view line) const;

 private:
  void read_lines();
  void check_header(const Settings& settings) const;
  void check_script() const;

  Buffer text_;
  bool is_table_;
  std::string shell_;
  std::optional<Pattern> pattern_;
  Table table_;
};

}  // namespace plenum::farm
