#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "trace/output/sink.hpp"

namespace plenum::trace {

enum class OutputFormat { text, csv, json };

/// How text shows a column. CSV and JSON always hold the bare number, in seconds or bytes.
enum class Unit { text, number, count, bytes, instant, duration, share };

struct TableColumn {
  std::string_view key;
  Unit unit;
};

struct TableSchema {
  std::string_view name;
  std::vector<TableColumn> columns;
};

/// std::monostate stands for a value that does not apply to the row.
using TableCell = std::variant<std::monostate, std::string_view, std::int64_t, std::uint64_t, double>;

/// Streams tables in constant memory: as aligned text, as one CSV table, or as one JSON object with an array for each.
/// Several tables share a CSV header, and a first column, `table`, tells their rows apart.
class TableWriter {
 public:
  static std::unique_ptr<TableWriter> create(OutputFormat format, std::vector<TableSchema> tables, Sink sink);
  virtual ~TableWriter() = default;

  /// Starts the next table. Call it once for each, before its rows.
  virtual void next_table() = 0;

  /// One cell for each of the current table's columns.
  virtual void row(std::initializer_list<TableCell> cells) = 0;

  /// Only JSON has a place for `complete` and `notes`; with the other formats they are the caller's to show.
  virtual void finish(bool complete, const std::vector<std::string>& notes) = 0;
};

}  // namespace plenum::trace
