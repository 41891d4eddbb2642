#include "farm/input/words.hpp"

#include <algorithm>
#include <cctype>

namespace plenum::farm {

bool is_plain(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) || c >= 0x80 || std::string_view("_-+:,./@%=").find(c) != std::string_view::npos;
  });
}

std::string join_words(const Words& words) {
  std::string line;
  for (const std::string& word : words) {
    const bool sets_variable = line.empty() && word.find('=') != std::string::npos;
    if (!line.empty()) line += ' ';
    if (is_plain(word) && !sets_variable) {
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
