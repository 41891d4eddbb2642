#include "farm/input/pattern.hpp"

#include "base/spelling.hpp"
#include "farm/input/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace plenum::farm {
namespace {

/// A place's name, and the cut at its end.
std::pair<std::string_view, std::string_view> split_cut(std::string_view place) {
  for (const std::string_view cut : {"//", "/.", "/", "."}) {
    if (place.ends_with(cut)) return {place.substr(0, place.size() - cut.size()), cut};
  }
  return {place, {}};
}

std::string_view cut_path(std::string_view path, std::string_view cut) {
  constexpr auto none = std::string_view::npos;
  if (cut == "//") {
    while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
    const std::size_t slash = path.rfind('/');
    return slash == none ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
  }
  if (cut.starts_with('/')) path.remove_prefix(path.rfind('/') + 1);
  const std::size_t dot = path.find_last_of("./");
  return cut.ends_with('.') && dot != none && path[dot] == '.' ? path.substr(0, dot) : path;
}

std::optional<std::size_t> position_in(std::string_view name) {
  std::size_t position = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), position);
  return error == std::errc{} && end == name.data() + name.size() ? std::optional(position) : std::nullopt;
}

std::string advice_for(std::string_view name, Words header) {
  if (name == "%") return "the slot's number is in the variable PARALLEL_JOBSLOT";
  std::erase(header, "");
  if (header.empty()) return "without a header, the line is {}, and a table's cells are {1}, {2} and so on";
  std::string advice = spelling_advice(name, header);
  if (advice.ends_with('?')) return advice;
  return fmt::format("the nearest is '{}'; {}", excerpt(nearest_names(name, header, 1).at(0)), excerpt(advice));
}

}  // namespace

Pattern::Pattern(const Words& words) {
  for (const std::string& word : words) {
    std::vector<Piece>& pieces = words_.emplace_back(1, Piece{Piece::Kind::text, ""});
    for (std::size_t at = 0, doubled_open = 0; at < word.size(); ++at) {
      const char c = word[at];
      const bool doubled = (c == '{' || (c == '}' && doubled_open > 0)) && word[at + 1] == c;
      if (doubled) c == '{' ? ++doubled_open : --doubled_open;
      const std::size_t close = c == '{' && !doubled ? word.find_first_of("{}", at + 1) : std::string::npos;
      if (close == std::string::npos || word[close] == '{') {
        pieces.back().text += c;
        at += doubled ? 1 : 0;
        continue;
      }
      pieces.push_back(
          {Piece::Kind::cell, std::string(trimmed(std::string_view(word).substr(at + 1, close - at - 1)))});
      if (pieces.back().text == "#") pieces.back().kind = Piece::Kind::number;
      pieces.push_back({Piece::Kind::text, ""});
      at = close;
    }
  }
}

Words Pattern::names() const {
  Words names;
  for (const auto& pieces : words_) {
    for (const Piece& piece : pieces) {
      const std::string_view name = split_cut(piece.text).first;
      if (piece.kind == Piece::Kind::cell && !name.empty() && !position_in(name)) names.push_back(piece.text);
    }
  }
  return names;
}

void Pattern::bind(const Words& header) {
  for (auto& pieces : words_) {
    for (Piece& piece : pieces) {
      if (piece.kind == Piece::Kind::cell) bind(piece, header);
    }
  }
  if (std::ranges::any_of(words_, [](const auto& pieces) { return pieces.size() > 1; })) return;
  for (std::size_t column = 0; column < std::max<std::size_t>(header.size(), 1); ++column)
    words_.push_back({{Piece::Kind::cell, "", column}});
}

void Pattern::bind(Piece& place, const Words& header) {
  if (const auto column = find_column(header, place.text); column && !place.text.empty()) {
    place.column = *column;
    return;
  }
  const auto [name, cut] = split_cut(place.text);
  const std::size_t columns = std::max<std::size_t>(header.size(), 1);
  place.cut = cut;
  if (name.empty()) {
    if (columns > 1) throw UsageError(fmt::format("{{{}}} could be any of {} columns: name one", place.text, columns));
  } else if (const auto column = find_column(header, name)) {
    place.column = *column;
  } else if (const std::size_t position = position_in(name).value_or(0); position >= 1 && position <= columns) {
    place.column = position - 1;
  } else {
    throw UsageError(fmt::format("there is no column {{{}}}: {} (for braces themselves, write {{{{ and }}}})",
                                 excerpt(place.text), advice_for(name, header)));
  }
}

std::vector<std::size_t> Pattern::columns_in_script() const {
  const auto text_of = [&](std::size_t word) { return words_[word].size() == 1 ? words_[word][0].text : ""; };
  std::vector<std::size_t> columns;
  bool has_shell = false;
  for (std::size_t word = 0; word + 1 < words_.size(); ++word) {
    const std::string text = text_of(word);
    constexpr std::array shells{"sh", "bash", "dash", "ksh", "zsh", "csh", "tcsh"};
    has_shell |= std::ranges::count(shells, cut_path(text, "/")) > 0;
    if (!has_shell || !text.starts_with('-') || text.starts_with("--") || !text.ends_with('c')) continue;
    for (const Piece& piece : words_[word + 1]) {
      if (piece.kind == Piece::Kind::cell) columns.push_back(piece.column);
    }
    break;
  }
  return columns;
}

Words Pattern::fill(const Words& cells, std::uint64_t number) const {
  Words words;
  for (const auto& pieces : words_) {
    std::string& word = words.emplace_back();
    for (const Piece& piece : pieces) {
      switch (piece.kind) {
        case Piece::Kind::text: word += piece.text; break;
        case Piece::Kind::cell: word += cut_path(cells[piece.column], piece.cut); break;
        case Piece::Kind::number: word += std::to_string(number); break;
      }
    }
  }
  return words;
}

bool has_column(const Words& header, std::string_view place) {
  return find_column(header, place) || find_column(header, split_cut(place).first);
}

}  // namespace plenum::farm
