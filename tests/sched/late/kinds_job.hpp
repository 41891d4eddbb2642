#pragma once

#include <cstdint>
#include <string>

namespace plenum::test {

/// For the job "spell". It shows the shape of the tree, and counts its calls.
struct Bracket {
  static inline thread_local std::int64_t calls = 0;
  std::string operator()(const std::string& left, const std::string& right) const {
    ++calls;
    return '(' + left + ' ' + right + ')';
  }
};

/// What the job "reread" expects in the arrays "rows", "blocks" and "tiles", in this round.
inline double cell(int round, std::size_t row, std::size_t column) { return 1e6 * round + 1e3 * row + column; }
inline constexpr std::size_t side = 150;

}  // namespace plenum::test
