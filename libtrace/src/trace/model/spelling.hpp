#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace plenum::trace {

std::string lower_case(std::string_view text);

/// Whether `word` could be a slip for `name`: it needs an edit in at most every other letter.
bool resembles(std::string_view word, std::string_view name);

/// Up to `limit` of the candidates, those that the fewest edits turn into `word` first. Letter case is ignored.
std::vector<std::string> nearest_names(std::string_view word, const std::vector<std::string>& candidates,
                                       std::size_t limit);

}  // namespace plenum::trace
