#include "farm/office/results.hpp"

#include "base/file.hpp"
#include "farm/messages.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>

namespace plenum::farm {
namespace {

/// This leaves room in a file's name for a row's number.
constexpr std::size_t longest_name = 240;
constexpr std::size_t longest_path = PATH_MAX - 32;

/// One step of a path.
std::string file_name_of(std::string_view text) {
  if (text.empty() || text == "." || text == "..") return "\\" + std::string(text);
  std::string name;
  for (const char& c : text.substr(0, longest_name + 1)) {
    constexpr std::string_view special = "\\/\t\n", escaped = "\\_tn";
    const std::size_t which = special.find(c);
    if (which != std::string_view::npos) name += '\\';
    name += which != std::string_view::npos ? escaped[which] : c;
  }
  if (name.size() <= longest_name) return name;
  std::size_t end = longest_name;
  while (end > longest_name - 3 && (name[end] & 0xC0) == 0x80) --end;  // not inside a character
  return name.substr(0, end);
}

void append_to(const std::filesystem::path& path, Bytes bytes, int flags) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | flags, 0666));
  if (!file) throw_system_error("write", path);
  write_at(file, lseek(file.get(), 0, SEEK_END), bytes, path);
}

}  // namespace

Results::Results(const Settings& settings, const Sweep& sweep)
    : root_(settings.results), sweep_(sweep), repeats_(sweep.size()) {
  const Words& header = sweep.header();
  for (std::size_t i = 0; i < std::max<std::size_t>(header.size(), 1); ++i)
    columns_.emplace_back(i < header.size() && !header[i].empty() ? file_name_of(header[i]) : std::to_string(i + 1), i);
  std::ranges::sort(columns_, {},
                    [](const auto& column) { return std::pair(std::atol(column.first.c_str()), column); });

  // Equal hashes of different paths only cost a suffix.
  std::vector<std::pair<std::size_t, std::size_t>> hashes(sweep.size());
  for (std::size_t row = 0; row < sweep.size(); ++row) {
    const std::string path = path_of(row);
    if (settings.results.size() + path.size() > longest_path) {
      throw UsageError(fmt::format("{}, line {}: the path of its results, which has every cell, would be over {} bytes",
                                   settings.input_name(), sweep.line(row), longest_path));
    }
    hashes[row] = {std::hash<std::string>()(path), row};
  }
  std::ranges::sort(hashes);
  for (std::size_t i = 1; i < hashes.size(); ++i) repeats_[hashes[i].second] = hashes[i].first == hashes[i - 1].first;
}

std::string Results::path_of(std::size_t row) const {
  const Words cells = sweep_.cells(row);
  std::string path;
  for (const auto& [name, column] : columns_) {
    if (!path.empty()) path += '/';
    path.append(name).append("/").append(file_name_of(cells[column]));
  }
  return path;
}

std::filesystem::path Results::folder_of(std::size_t row) const {
  return root_ / (repeats_[row] ? fmt::format("{}\\#{}", path_of(row), sweep_.number(row)) : path_of(row));
}

void Results::begin(std::size_t row) const {
  const std::filesystem::path folder = folder_of(row);
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw ResourceError(fmt::format("cannot create {}: {}", folder.string(), error.message()));
  append_to(folder / "stdout.part", {}, O_TRUNC);
  append_to(folder / "stderr.part", {}, O_TRUNC);
}

void Results::add(std::size_t row, Bytes out, Bytes err) const {
  if (!out.empty()) append_to(folder_of(row) / "stdout.part", out, 0);
  if (!err.empty()) append_to(folder_of(row) / "stderr.part", err, 0);
}

std::uint64_t Results::finish(std::size_t row) const {
  const std::filesystem::path folder = folder_of(row);
  append_to(folder / "seq", bytes_of(std::to_string(sweep_.number(row))), O_TRUNC);
  const std::uint64_t size = File::open(folder / "stdout.part").size();
  for (const std::string name : {"stderr", "stdout"}) {
    if (std::rename((folder / (name + ".part")).c_str(), (folder / name).c_str()) != 0)
      throw_system_error("write", folder / name);
  }
  return size;
}

}  // namespace plenum::farm
