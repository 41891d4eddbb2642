#include "base/options.hpp"

#include "base/spelling.hpp"
#include "base/units.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <utility>

namespace plenum::inline base {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view separators = " \t\r\n,;";
constexpr std::string_view key_ends = " \t\r\n,;=";

bool skip(std::string_view& text, std::string_view characters) {
  const std::size_t count = std::min(text.find_first_not_of(characters), text.size());
  text.remove_prefix(count);
  return count > 0;
}

std::string_view take_until(std::string_view& text, std::string_view characters) {
  const std::string_view word = text.substr(0, text.find_first_of(characters));
  text.remove_prefix(word.size());
  return word;
}

/// Takes a unit that stands apart from its number, as in "64 MiB", unless it is the next key.
std::string_view take_unit(std::string_view& text) {
  std::string_view rest = text;
  skip(rest, blanks);
  const std::string_view word = take_until(rest, key_ends);
  std::string_view after = rest;
  skip(after, blanks);
  if (word.size() > 3 || after.starts_with('=')) return {};
  text = rest;
  return word;
}

std::string take_value(std::string_view& text, std::string_view key) {
  const bool spaced = skip(text, blanks);
  if (text.starts_with('"') || text.starts_with('\'')) {
    const std::size_t close = text.find(text[0], 1);
    if (close == std::string_view::npos) throw UsageError(fmt::format("the value of '{}' has no closing quote", key));
    return std::string(std::exchange(text, text.substr(close + 1)).substr(1, close - 1));
  }
  std::string value(take_until(text, separators));
  if (spaced && value.find('=') != std::string::npos) {
    throw UsageError(
        fmt::format("'{}' is either the value of '{}' or the next option: quote it, or put a comma first", value, key));
  }
  if (!value.empty() && value.find_first_not_of("0123456789.") == std::string::npos) value += take_unit(text);
  return value;
}

void parse_pair(std::string_view& text, const std::vector<Option>& table) {
  const std::string_view key = take_until(text, key_ends);
  const auto option = std::ranges::find(table, lower_case(key), &Option::key);
  skip(text, blanks);
  const bool has_value = text.starts_with('=');
  if (option == table.end()) {
    std::vector<std::string> keys;
    keys.reserve(table.size());
    for (const Option& known : table) keys.push_back(known.key);
    throw UsageError(fmt::format("unknown option '{}'{}; {}", key,
                                 has_value ? "" : " (if it is part of a value, put that value in quotes)",
                                 spelling_advice(key, keys)));
  }
  if (!has_value) throw UsageError(fmt::format("'{0}' has no value: write {0}=VALUE ({1})", key, option->values));
  text.remove_prefix(1);
  const std::string value = take_value(text, key);
  try {
    option->set(value);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("bad value '{}' for '{}': {}", value, option->key, error.what()));
  }
}

/// A number and one of `units`, multiplied out.
double parse_quantity(std::string_view value, const std::map<std::string, double>& units, const char* expected) {
  double number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  std::string_view rest = value.substr(end - value.data());
  skip(rest, blanks);
  if (error == std::errc() && number == 0 && rest.empty()) return 0;
  const auto unit = units.find(lower_case(rest));
  if (error != std::errc() || unit == units.end() || !(number >= 0)) throw UsageError(expected);
  if (number * unit->second > 0x1p60) throw UsageError(fmt::format("it is too large; {}", expected));
  return std::round(number * unit->second);
}

}  // namespace

void parse_options(std::string_view text, const std::vector<Option>& table, std::string_view source) {
  try {
    for (skip(text, separators); !text.empty(); skip(text, separators)) parse_pair(text, table);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", source, error.what()));
  }
}

std::optional<std::string> option_value(std::string_view text, std::string_view key) {
  std::optional<std::string> found;
  try {
    for (skip(text, separators); !text.empty(); skip(text, separators)) {
      const std::string name = lower_case(take_until(text, key_ends));
      skip(text, blanks);
      if (!text.starts_with('=')) continue;
      text.remove_prefix(1);
      if (std::string value = take_value(text, name); name == key) found = std::move(value);
    }
  } catch (const UsageError&) {
  }
  return found;
}

std::string describe_options(const std::vector<Option>& table) {
  std::string text = "| Key | Values | Default | Meaning |\n|---|---|---|---|\n";
  for (const Option& option : table) {
    text += fmt::format("| `{}` | {} | {} | {} |\n", option.key, option.values, option.fallback, option.meaning);
  }
  return text;
}

bool parse_bool(std::string_view value) {
  const std::string word = lower_case(value);
  if (word == "yes" || word == "on" || word == "1") return true;
  if (word == "no" || word == "off" || word == "0") return false;
  return parse_choice(word, {"false", "true"}) == 1;
}

std::uint64_t parse_count(std::string_view value, std::uint64_t least, std::uint64_t most) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), count);
  if (error != std::errc() || end != value.data() + value.size() || count < least || count > most) {
    throw UsageError(fmt::format("expected a whole number from {} to {}", least, most));
  }
  return count;
}

std::uint64_t parse_size(std::string_view value) {
  std::map<std::string, double> units{{"", 1}, {"b", 1}};
  double binary = 1, decimal = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    units[prefix] = units[prefix + "i"] = units[prefix + "ib"] = binary *= 1024;
    units[prefix + "b"] = decimal *= 1000;
  }
  return static_cast<std::uint64_t>(parse_quantity(value, units, "expected a size such as 4096, 64KiB or 1.5GiB"));
}

std::chrono::nanoseconds parse_duration(std::string_view value) {
  return std::chrono::nanoseconds(static_cast<std::int64_t>(
      parse_quantity(value, time_units(), "expected a time with its unit, such as 250ms, 10s or 2min")));
}

std::size_t parse_choice(std::string_view value, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, lower_case(value));
  if (found == choices.end()) throw UsageError(spelling_advice(value, choices));
  return found - choices.begin();
}

}  // namespace plenum::inline base
