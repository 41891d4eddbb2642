#pragma once

#include "farm/settings.hpp"

namespace plenum::farm {

/// Whether a shell reads this argument as itself.
bool is_plain(std::string_view word);
/// A line that a shell would read as exactly these words.
std::string join_words(const Words& words);
/// The words of a line, with a shell's quotes taken out and nothing expanded.
Words split_words(std::string_view line);

}  // namespace plenum::farm
