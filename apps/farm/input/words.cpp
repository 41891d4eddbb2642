#include "farm/input/words.hpp"

#include <algorithm>
#include <cctype>

namespace plenum::farm {

std::string join_words(const Words& words) {
  std::string line;
  for (const std::string& word : words) {
    // A first word with = would set a variable.
    const std::string_view harmless = line.empty() ? "_-+:,./@%" : "_-+:,./@%=";
    const auto plain = [&](unsigned char c) { return std::isalnum(c) || harmless.find(c) != std::string_view::npos; };
    if (!line.empty()) line += ' ';
    if (!word.empty() && std::ranges::all_of(word, plain)) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char& c : word) line += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
    line += '\'';
  }
  return line;
}

Words split_words(std::string_view line) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (quote == 0 && (c == ' ' || c == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool escapes = c == '\\' && at + 1 < line.size() && quote != '\'' &&
                         (quote == 0 || std::string_view("\"\\$`").find(line[at + 1]) != std::string_view::npos);
    if (escapes) {
      words.back() += line[++at];
    } else if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

}  // namespace plenum::farm
