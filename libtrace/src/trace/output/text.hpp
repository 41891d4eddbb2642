#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/units.hpp"
#include "trace/model/catalog.hpp"

namespace plenum::trace {

/// `text` for one line of a terminal: control characters, direction overrides and stray bytes become visible escapes.
std::string printable(std::string_view text);

/// `text`, with its middle left out if it is longer than `most_bytes`.
std::string shortened(std::string_view text, std::size_t most_bytes = 200);

/// The terminal columns that printable text takes.
std::size_t display_width(std::string_view text);

/// Appends `text` as a JSON string. It holds no `<` and no line break, so it is also safe inside an HTML script.
/// Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& out, std::string_view text);

/// Appends `text` as one RFC 4180 field. Text that a spreadsheet would run as a formula gets a leading apostrophe.
void append_csv_field(std::string& out, std::string_view text);

/// "1,234,567".
std::string format_count(std::uint64_t count);

/// "[0:64, 3]" or, for an array of Fortran's, "(4, 1:64)".
std::string format_indices(const ObjectInfo& array, const IndexBox& box);

/// Sorted numbers with their runs joined, as in "0-3, 7". A long list ends with how many were left out.
std::string format_runs(std::span<const int> sorted);

/// Breaks `text` at spaces into lines of at most `width` columns where it can, each starting with `indent`.
std::string wrap(std::string_view text, std::string_view indent, std::size_t width);

}  // namespace plenum::trace
