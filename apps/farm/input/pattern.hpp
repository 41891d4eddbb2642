#pragma once

#include "farm/settings.hpp"

namespace plenum::farm {

/// A command's words, with places for a row's cells. All that throws here throws UsageError.
class Pattern {
 public:
  explicit Pattern(const Words& words);

  /// What stands between braces, and can only be a column's name.
  Words names() const;
  /// Ties the places to a table's columns, or with an empty header to a whole line. If there is no place, each column
  /// becomes a further word.
  void bind(const Words& header);

  /// After bind(): those whose cells become part of a script, as in sh -c 'cat {}'.
  std::vector<std::size_t> columns_in_script() const;

  /// `number` is the row's, from 1.
  Words fill(const Words& cells, std::uint64_t number) const;

 private:
  struct Piece {
    enum class Kind : std::uint8_t { text, cell, number };
    Kind kind;
    std::string text;  // of a place, what is between its braces
    std::size_t column = 0;
    std::string_view cut{};  // one of GNU parallel's ways to take a part of a path
  };

  static void bind(Piece& place, const Words& header);

  std::vector<std::vector<Piece>> words_;
};

/// Whether a place with this text means one of these columns by its name.
bool has_column(const Words& header, std::string_view place);

}  // namespace plenum::farm
