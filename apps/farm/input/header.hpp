#pragma once

#include "farm/input/text.hpp"

#include <optional>

namespace plenum::farm {

/// Where a table's header is, and what separates its cells.
struct HeaderPlace {
  char separator = ',';
  std::uint64_t line = 1;
  bool is_data = false;          ///< the table has no header, and this is its first row
  std::uint64_t title_line = 0;  ///< the first line of text above it that was passed over, if any
};

/// Finds the header by the names that the command uses, where `settings` do not say. Throws BadLine if two readings
/// are as good as each other.
HeaderPlace find_header(std::string_view text, const Words& names, const Settings& settings);

/// The column that has this name, or else the only one that has it in another letter case.
std::optional<std::size_t> find_column(const Words& header, std::string_view name);

}  // namespace plenum::farm
