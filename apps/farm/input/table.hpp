#pragma once

#include "farm/input/header.hpp"

namespace plenum::farm {

/// A table whose every row has been checked. The cells stay in its text, so that a row costs only a Row.
struct Table {
  HeaderPlace place;
  Words header;  ///< a name is empty if the column has none
  std::vector<Row> rows;
};

/// Both throw BadLine. The first leaves `rows` empty, so that a wrong header can be named before any row is.
Table read_header(std::string_view text, HeaderPlace place);
void read_rows(std::string_view text, Table& table);

/// One cell for each column.
Words cells_of(std::string_view text, const Table& table, Row row);

}  // namespace plenum::farm
