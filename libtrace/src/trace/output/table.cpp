#include "trace/output/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <type_traits>
#include <utility>

#include "trace/output/json_writer.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

// Calls whichever of the two fits the cell, and neither for an empty one.
template <class OnText, class OnNumber>
void visit_cell(const TableCell& cell, OnText on_text, OnNumber on_number) {
  std::visit(
      [&](const auto& value) {
        using Value = std::decay_t<decltype(value)>;
        if constexpr (std::is_same_v<Value, std::string_view>) on_text(value);
        if constexpr (std::is_arithmetic_v<Value>) on_number(value);
      },
      cell);
}

template <class Number>
std::string number_for_people(Number number, Unit unit) {
  const auto real = static_cast<double>(number);
  switch (unit) {
    case Unit::count: return format_count(static_cast<std::uint64_t>(number));
    case Unit::bytes: return format_bytes(real);
    case Unit::instant: return fmt::format("{:.6f}", real);
    case Unit::duration: return format_seconds(real);
    case Unit::share: return fmt::format("{:.1f}%", 100 * real);
    default: return fmt::to_string(number);
  }
}

class TextTables : public TableWriter {
 public:
  TextTables(std::vector<TableSchema> tables, Sink sink) : tables_(std::move(tables)), sink_(std::move(sink)) {}

  void next_table() override {
    flush();
    if (started_ > 0) sink_("\n");
    columns_ = tables_.at(started_++).columns;
    widths_.assign(columns_.size(), 0);
    for (const TableColumn& column : columns_) hold(heading(column));
  }

  void row(std::initializer_list<TableCell> cells) override {
    for (const TableCell& cell : cells) {
      const Unit unit = columns_[held_.size() % columns_.size()].unit;
      std::string shown = "-";
      visit_cell(
          cell, [&](std::string_view text) { shown = printable(text); },
          [&](auto number) { shown = number_for_people(number, unit); });
      hold(std::move(shown));
    }
    if (held_.size() >= rows_aligned_together * columns_.size()) flush();
  }

  void finish(bool /*complete*/, const std::vector<std::string>& /*notes*/) override { flush(); }

 private:
  static constexpr std::size_t rows_aligned_together = 10'000;
  // One very long name must not push every other row off the screen.
  static constexpr std::size_t widest_column = 60;

  // Cells that carry their own unit need none in the heading.
  static std::string heading(const TableColumn& column) {
    std::string_view key = column.key;
    if (!key.ends_with("_seconds")) return std::string(key);
    key.remove_suffix(std::string_view("_seconds").size());
    return fmt::format("{}{}", key, column.unit == Unit::instant ? " (s)" : "");
  }

  void hold(std::string shown) {
    std::size_t& width = widths_[held_.size() % columns_.size()];
    const std::size_t own_width = display_width(shown);
    width = std::max(width, std::min(own_width, widest_column));
    held_.emplace_back(std::move(shown), own_width);
  }

  void flush() {
    std::string out;
    for (std::size_t i = 0; i < held_.size(); ++i) {
      const std::size_t column = i % columns_.size();
      const auto& [shown, width] = held_[i];
      const std::size_t padding = widths_[column] - std::min(width, widths_[column]);
      const bool last = column + 1 == columns_.size();
      if (columns_[column].unit == Unit::text) {
        out.append(shown).append(last ? 0 : padding, ' ');
      } else {
        out.append(padding, ' ').append(shown);
      }
      out += last ? "\n" : "  ";
    }
    held_.clear();
    sink_(out);
  }

  std::vector<TableSchema> tables_;
  Sink sink_;
  std::size_t started_ = 0;
  std::vector<TableColumn> columns_;
  std::vector<std::size_t> widths_;
  std::vector<std::pair<std::string, std::size_t>> held_;
};

class CsvTables : public TableWriter {
 public:
  CsvTables(std::vector<TableSchema> tables, Sink sink) : tables_(std::move(tables)), sink_(std::move(sink)) {
    if (tables_.size() > 1) header_.emplace_back("table");
    for (const TableSchema& table : tables_) {
      for (const TableColumn& column : table.columns) {
        if (place_of(column.key) == header_.size()) header_.push_back(column.key);
      }
    }
    buffer_ = fmt::format("{}\n", fmt::join(header_, ","));
  }

  void next_table() override {
    const TableSchema& table = tables_.at(started_++);
    line_.assign(header_.size(), TableCell{});
    if (tables_.size() > 1) line_.front() = table.name;
    places_.clear();
    for (const TableColumn& column : table.columns) places_.push_back(place_of(column.key));
  }

  void row(std::initializer_list<TableCell> cells) override {
    auto place = places_.begin();
    for (const TableCell& cell : cells) line_[*place++] = cell;
    for (const TableCell& cell : line_) {
      visit_cell(
          cell, [&](std::string_view text) { append_csv_field(buffer_, text); },
          [&](auto number) { buffer_ += fmt::to_string(number); });
      buffer_ += ',';
    }
    buffer_.back() = '\n';
    if (buffer_.size() >= sink_piece_bytes) sink_(std::exchange(buffer_, {}));
  }

  void finish(bool /*complete*/, const std::vector<std::string>& /*notes*/) override { sink_(buffer_); }

 private:
  std::size_t place_of(std::string_view key) const {
    return std::find(header_.begin(), header_.end(), key) - header_.begin();
  }

  std::vector<TableSchema> tables_;
  Sink sink_;
  std::size_t started_ = 0;
  std::vector<std::string_view> header_;
  std::vector<std::size_t> places_;
  std::vector<TableCell> line_;
  std::string buffer_;
};

class JsonTables : public TableWriter {
 public:
  JsonTables(std::vector<TableSchema> tables, Sink sink) : tables_(std::move(tables)), json_(std::move(sink)) {
    json_.begin_object();
  }

  void next_table() override {
    if (started_ > 0) json_.end_array();
    json_.key(tables_.at(started_++).name).begin_array();
  }

  void row(std::initializer_list<TableCell> cells) override {
    json_.new_line().begin_object();
    auto column = tables_[started_ - 1].columns.begin();
    for (const TableCell& cell : cells) {
      json_.key(column++->key);
      if (std::holds_alternative<std::monostate>(cell)) json_.null();
      const auto write = [&](auto value) { json_.value(value); };
      visit_cell(cell, write, write);
    }
    json_.end_object();
  }

  void finish(bool complete, const std::vector<std::string>& notes) override {
    if (started_ > 0) json_.end_array();
    json_.new_line().field("complete", complete).list("notes", notes).end_object().finish();
  }

 private:
  std::vector<TableSchema> tables_;
  JsonWriter json_;
  std::size_t started_ = 0;
};

}  // namespace

std::unique_ptr<TableWriter> TableWriter::create(OutputFormat format, std::vector<TableSchema> tables, Sink sink) {
  if (format == OutputFormat::csv) return std::make_unique<CsvTables>(std::move(tables), std::move(sink));
  if (format == OutputFormat::json) return std::make_unique<JsonTables>(std::move(tables), std::move(sink));
  return std::make_unique<TextTables>(std::move(tables), std::move(sink));
}

}  // namespace plenum::trace
