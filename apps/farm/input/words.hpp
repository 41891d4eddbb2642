#pragma once

#include "farm/settings.hpp"

namespace plenum::farm {

/// A line that a shell would read as exactly these words.
std::string join_words(const Words& words);
/// The words of a line, with a shell's quotes taken out and nothing expanded.
Words split_words(std::string_view line);

}  // namespace plenum::farm
