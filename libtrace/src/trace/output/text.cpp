#include "trace/output/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

namespace plenum::trace {
namespace {

struct Character {
  std::string_view bytes;
  char32_t code;
  bool valid;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {text.substr(0, 1), lead, true};
  const Character stray{text.substr(0, 1), lead, false};
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || length > text.size()) return stray;
  char32_t code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xc0U) != 0x80) return stray;
    code = code << 6U | (next & 0x3fU);
  }
  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < smallest[length] || code > 0x10ffff || surrogate) return stray;
  return {text.substr(0, length), code, true};
}

template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const Character character = first_character(text);
    visit(character);
    text.remove_prefix(character.bytes.size());
  }
}

// Control codes, line separators, and the marks that reorder the text around them.
bool steers_display(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

void append_visible(std::string& out, const Character& character) {
  const auto code = static_cast<std::uint32_t>(character.code);
  if (character.valid && !steers_display(character.code)) {
    out += character.bytes;
  } else if (code == '\n' || code == '\r' || code == '\t') {
    out += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
  } else if (character.bytes.size() == 1) {
    fmt::format_to(std::back_inserter(out), "\\x{:02x}", code);
  } else {
    fmt::format_to(std::back_inserter(out), "\\u{:04x}", code);
  }
}

bool is_plain_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; });
}

// Short code in backquotes and short indices in brackets count as one word.
std::string_view first_word(std::string_view text, std::size_t longest) {
  std::size_t closed = 0;
  if (text.front() == '`' || text.front() == '[') closed = text.find(text.front() == '`' ? '`' : ']', 1);
  return text.substr(0, text.find(' ', closed > longest ? 0 : closed));
}

}  // namespace

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string out;
  for_each_character(text, [&](const Character& character) { append_visible(out, character); });
  return out;
}

std::string shortened(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return std::string(text);
  const auto inside_character = [&](std::size_t i) { return (static_cast<unsigned char>(text[i]) & 0xc0U) == 0x80U; };
  std::size_t head = most_bytes / 2;
  std::size_t tail = text.size() - most_bytes / 2;
  while (head > 0 && inside_character(head)) --head;
  while (tail < text.size() && inside_character(tail)) ++tail;
  return fmt::format("{}...{}", text.substr(0, head), text.substr(tail));
}

std::size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  // {fmt} knows which characters are wide, and shows it in how much it pads.
  const std::size_t field = 2 * text.size();
  return field - (fmt::formatted_size("{:<{}}", text, field) - text.size());
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  for_each_character(text, [&](const Character& character) {
    if (!character.valid) {
      out += "\\ufffd";
    } else if (character.code == '"' || character.code == '\\') {
      out += '\\';
      out += character.bytes;
    } else if (character.code == '<' || steers_display(character.code)) {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", static_cast<std::uint32_t>(character.code));
    } else {
      out += character.bytes;
    }
  });
  out += '"';
}

void append_csv_field(std::string& out, std::string_view text) {
  if (text.empty()) return;
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool formula = first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != text.npos;
  const bool quoted = formula || first != 0 || text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
  if (quoted) out += '"';
  if (formula) out += '\'';
  for_each_character(text, [&](const Character& character) {
    if (character.code == '"') {
      out += "\"\"";
    } else if (character.code == '\n' || character.code == '\t') {
      out += character.bytes;
    } else {
      append_visible(out, character);
    }
  });
  if (quoted) out += '"';
}

std::string format_count(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string format_indices(const ObjectInfo& array, const IndexBox& box) {
  std::string text = array.reversed ? "(" : "[";
  for (std::size_t position = 0; position < box.dimensions; ++position) {
    const std::size_t d = array.reversed ? box.dimensions - 1 - position : position;
    text.append(position > 0 ? ", " : "").append(std::to_string(box.begin[d] + (array.reversed ? 1 : 0)));
    if (box.end[d] != box.begin[d] + 1) text.append(":").append(std::to_string(box.end[d]));
  }
  return text + (array.reversed ? ')' : ']');
}

std::string format_runs(std::span<const int> sorted) {
  constexpr int most_runs = 8;
  std::string out;
  std::size_t next = 0;
  for (int runs = 0; next < sorted.size() && runs < most_runs; ++runs) {
    std::size_t last = next;
    while (last + 1 < sorted.size() && sorted[last + 1] == sorted[last] + 1) ++last;
    if (last == next + 1) last = next;
    out += fmt::format("{}{}", out.empty() ? "" : ", ", sorted[next]);
    if (last != next) out += fmt::format("-{}", sorted[last]);
    next = last + 1;
  }
  if (next < sorted.size()) out += fmt::format(" and {} more", sorted.size() - next);
  return out;
}

std::string wrap(std::string_view text, std::string_view indent, std::size_t width) {
  std::string out;
  std::size_t column = 0;
  while (!text.empty()) {
    const std::string_view word = first_word(text, width / 2);
    const std::size_t word_width = display_width(word);
    if (column > 0 && column + 1 + word_width > width) {
      out += '\n';
      column = 0;
    }
    const std::string_view before = column == 0 ? indent : " ";
    out.append(before).append(word);
    column += before.size() + word_width;
    text.remove_prefix(std::min(text.size(), word.size() + 1));
  }
  return out + '\n';
}

}  // namespace plenum::trace
