#include "dsm/store/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace plenum::dsm::store {
namespace {

struct Spelling {
  std::string_view serial, extension;
};
constexpr std::array<Spelling, 5> spellings{
    {{"", "lock"}, {"", "ended"}, {"-to", "journal"}, {"-from", "journal"}, {"-step", "h5"}}};

/// Takes a word and the number after it from the front of `text`.
template <class Number>
bool take_number(std::string_view& text, std::string_view word, Number& number, int base = 10) {
  if (!text.starts_with(word)) return false;
  const auto [end, error] = std::from_chars(text.data() + word.size(), text.data() + text.size(), number, base);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

}  // namespace

std::string FileName::text() const {
  const Spelling& spelling = spellings.at(kind);
  return fmt::format("plenum-{}-{:08x}{}-part{}.{}{}", launch.number, launch.id,
                     spelling.serial.empty() ? "" : fmt::format("{}{}", spelling.serial, serial), part,
                     spelling.extension, is_draft ? draft_suffix : "");
}

std::optional<FileName> FileName::parse(const std::string& text) {
  for (std::size_t kind = 0; kind < spellings.size(); ++kind) {
    FileName name{.kind = static_cast<Kind>(kind), .is_draft = text.ends_with(draft_suffix)};
    std::string_view rest = text;
    const std::string_view word = spellings[kind].serial;
    if (take_number(rest, "plenum-", name.launch.number) && take_number(rest, "-", name.launch.id, 16) &&
        (word.empty() || take_number(rest, word, name.serial)) && take_number(rest, "-part", name.part) &&
        name.text() == text)
      return name;
  }
  return std::nullopt;
}

std::vector<FileName> own_files(const Disk& disk) {
  std::vector<FileName> files;
  for (const std::string& text : disk.list()) {
    if (const auto name = FileName::parse(text)) files.push_back(*name);
  }
  std::ranges::sort(files);
  return files;
}

void sweep(Disk& disk, detail::FunctionRef<bool(const FileName&)> goes) {
  for (const FileName& name : own_files(disk)) {
    if (goes(name)) disk.remove(name.text());
  }
}

}  // namespace plenum::dsm::store
