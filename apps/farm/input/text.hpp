#pragma once

#include "base/buffer.hpp"
#include "farm/settings.hpp"

#include <plenum/error.hpp>

namespace plenum::farm {

/// Linux takes no longer argument than 128 KiB.
inline constexpr std::size_t longest_row = 128'000;
inline constexpr std::size_t most_input_bytes = std::size_t{1} << 30;
inline constexpr std::size_t most_rows = 50'000'000;

/// A row's bytes in the text, and the line that it starts on.
struct Row {
  std::uint32_t offset = 0, size = 0, line = 0;
};

/// Something wrong in the input. Whoever knows the file's name adds that.
struct BadLine : UsageError {
  BadLine(std::uint64_t line, std::string_view problem);
};

/// Reads the whole input, or as much as shows that it is no text with rows of a valid size.
Buffer read_input(const Settings& settings);

/// Takes out byte-order marks, and makes each line end a line feed. Throws BadLine if it is no text.
void tidy(Buffer& text);

/// Adds a row. Throws BadLine past the limits.
void add_row(std::vector<Row>& rows, Row row);

std::string_view trimmed(std::string_view text);
/// For a message: on one line, and not too long.
std::string excerpt(std::string_view text);

}  // namespace plenum::farm
