#pragma once

#include "farm/input/text.hpp"

#include <memory>

struct csv_parser;

namespace plenum::farm {

/// Reads the rows of tidied text, with libcsv. Spaces around a cell are dropped unless they are inside its quotes, and
/// a quote inside a cell that does not start with one is an ordinary character.
class CsvReader {
 public:
  CsvReader(std::string_view text, char separator);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;
  ~CsvReader();

  /// Moves to the next row that is not empty, and returns whether there is one. Throws BadLine at misplaced quotes.
  bool next();
  /// Has next() start at this line.
  void skip_to(std::uint64_t line);

  Row row() const { return row_; }
  const Words& cells() const { return cells_; }

 private:
  void read_row();
  void feed(std::string_view bytes);

  std::string_view text_;
  std::unique_ptr<csv_parser> parser_;
  std::size_t at_ = 0;
  std::uint32_t line_ = 1;
  Row row_;
  Words cells_;
  bool row_ended_ = false;
};

/// How many cells there are up to the last that holds anything.
std::size_t filled_width(const Words& cells);

}  // namespace plenum::farm
