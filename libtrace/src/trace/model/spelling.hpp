#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace plenum::trace {

std::string lower_case(std::string_view text);

/// The nanoseconds in each unit of time that users may type, by its name in lower case.
std::map<std::string, double> time_units();

/// Up to `limit` of the candidates, those that the fewest edits turn into `word` first. Letter case is ignored.
std::vector<std::string> nearest_names(std::string_view word, const std::vector<std::string>& candidates,
                                       std::size_t limit);

/// What to tell a user whose `word` is none of the names: the one that it could be a slip for, or else all of them.
/// There must be at least one.
std::string spelling_advice(std::string_view word, const std::vector<std::string>& names);

}  // namespace plenum::trace
