#include "base/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>
#include <utility>

namespace plenum::inline base {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

/// A slip needs an edit in at most every other letter.
bool resembles(std::string_view word, std::string_view name) {
  return word.size() <= 2 * name.size() && 2 * edit_distance(lower_case(word), lower_case(name)) <= name.size();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lowered;
}

std::vector<std::string> nearest_names(std::string_view word, const std::vector<std::string>& candidates,
                                       std::size_t limit) {
  constexpr std::size_t letters_compared = 128;
  const std::string wanted = lower_case(word.substr(0, letters_compared));
  std::set<std::pair<std::size_t, std::string_view>> best;
  for (const std::string_view candidate : candidates) {
    best.emplace(edit_distance(wanted, lower_case(candidate.substr(0, letters_compared))), candidate);
    if (best.size() > limit) best.erase(std::prev(best.end()));
  }
  std::vector<std::string> names;
  names.reserve(best.size());
  for (const auto& entry : best) names.emplace_back(entry.second);
  return names;
}

std::string spelling_advice(std::string_view word, const std::vector<std::string>& names) {
  const std::string nearest = nearest_names(word, names, 1).at(0);
  if (resembles(word, nearest)) return fmt::format("did you mean '{}'?", nearest);
  return fmt::format("expected one of {}", fmt::join(names, ", "));
}

}  // namespace plenum::inline base
