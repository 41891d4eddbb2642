#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace plenum::inline base {

std::string lower_case(std::string_view text);

/// Up to `limit` of the candidates, those that the fewest edits turn into `word` first. Letter case is ignored.
std::vector<std::string> nearest_names(std::string_view word, const std::vector<std::string>& candidates,
                                       std::size_t limit);

/// What to tell a user whose `word` is none of the names: the one that it could be a slip for, or else all of them.
/// There must be at least one.
std::string spelling_advice(std::string_view word, const std::vector<std::string>& names);

}  // namespace plenum::inline base
