#pragma once

// The `key=value` language of options.

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plenum::inline base {

/// One option, declared once: its row in the help and the docs, and what a value does.
struct Option {
  std::string key, values, fallback, meaning;
  /// Throws UsageError, saying what it expects; the parser adds the key and the value.
  std::function<void(const std::string& value)> set;
};

/// Applies each pair in `text`, in order. `source` says where the text came from, for errors.
void parse_options(std::string_view text, const std::vector<Option>& table, std::string_view source);

/// The last value of one key in `text`, whatever the others are. Text that does not parse is left for parse_options().
std::optional<std::string> option_value(std::string_view text, std::string_view key);

/// The table in Markdown.
std::string describe_options(const std::vector<Option>& table);

bool parse_bool(std::string_view value);
std::uint64_t parse_count(std::string_view value, std::uint64_t least, std::uint64_t most);
/// "4096", "64KiB", "1.5 GB". K, M, G and T alone count in 1024s.
std::uint64_t parse_size(std::string_view value);
/// "10s", "250ms", "2min". A bare number is refused, but for 0.
std::chrono::nanoseconds parse_duration(std::string_view value);
/// The position of `value` among `choices`, in any letter case.
std::size_t parse_choice(std::string_view value, const std::vector<std::string>& choices);

}  // namespace plenum::inline base
