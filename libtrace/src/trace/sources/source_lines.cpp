#include "trace/sources/source_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "trace/sources/debug_info.hpp"

namespace plenum::trace {
namespace {

using Words = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Words prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool is_library_header(std::string_view file) {
  return std::ranges::any_of(Words{"/include/plenum/", "/include/c++/", "/usr/include/"},
                             [&](std::string_view part) { return file.find(part) != std::string_view::npos; });
}

/// Plenum's, where it is linked statically, and those inside Global Arrays.
bool is_library_function(std::string_view name) {
  return starts_with_any(name, {"plenum::dsm::", "plenum::trace::", "plenum::sched::", "plenum::c::", "plenum::armci::",
                                "plenum::Pool::", "plenum::Runtime::", "plenum_", "__plenum_", "ARMCI_", "PARMCI_",
                                "armci_", "pnga_", "wnga_", "ngai_", "gai_"});
}

/// Names that a program might use too, so they count only where there are no lines.
bool may_be_library_function(std::string_view name) {
  return starts_with_any(name, {"plenum::", "std::", "ga_", "nga_", "GA_", "NGA_", "mpi_", "pmpi_", "ompi_", "MPI_"});
}

}  // namespace

std::string brief_name(std::string_view function) {
  const std::string anonymous = "(anonymous namespace)::";
  std::string text(function);
  for (std::size_t at = 0; (at = text.find(anonymous)) != std::string::npos;) text.erase(at, anonymous.size());
  text.resize(std::min({text.find("::{lambda"), text.find("::$_"), text.find(" [clone"), text.size()}));
  // From the end, back to where the name starts, and without what is in brackets.
  std::string name;
  int depth = 0;
  for (auto letter = text.rbegin(); letter != text.rend(); ++letter) {
    if (*letter == ')' || *letter == '>') ++depth;
    if (depth == 0 && std::string_view(" ,<(").find(*letter) != std::string_view::npos) {
      if (name != "const") break;
      name.clear();
    } else if (depth == 0) {
      name.insert(name.begin(), *letter);
    }
    if (*letter == '(' || *letter == '<') --depth;
  }
  return name.substr(0, name.find('.'));
}

SourceLines::SourceLines(const Summary& summary) : summary_(summary) {}
SourceLines::~SourceLines() = default;

std::optional<std::string> SourceLines::describe(const Frame& frame) {
  const std::string file_name = std::filesystem::path(frame.module).filename();
  if (starts_with_any(file_name, {"libmpi", "libga.", "libga-", "libgomp", "libstdc++", "libc."})) return std::nullopt;
  // A place in the interpreter tells nothing of the script.
  if (starts_with_any(file_name, {"python3", "libpython", "_core.cpython"}) || file_name == "python")
    return std::nullopt;
  std::unique_ptr<DebugInfo>& module = modules_[frame.module];
  if (!module) module = std::make_unique<DebugInfo>(frame.module, frame.build_id);
  // A return address may be the first of the next line.
  const std::uint64_t call = frame.address - 1;
  const std::string function = brief_name(module->function_at(call));
  if (is_library_function(function)) return std::nullopt;
  const std::vector<DebugInfo::Line> lines = module->lines_at(call);
  for (const auto& [file, number] : lines) {
    if (number > 0 && !is_library_header(file))
      return fmt::format("{}:{}", std::filesystem::path(file).lexically_normal().string(), number);
  }
  if (may_be_library_function(function) || (!lines.empty() && lines.back().number > 0)) return std::nullopt;
  std::string place = function.empty() ? fmt::format("{}+{:#x}", file_name, call) : function;
  if (lines.empty()) {
    problems_[place] =
        fmt::format("Source lines are missing, since {} {}.", frame.module,
                    module->problem().empty() ? "has no debug information; build it with -g" : module->problem());
  }
  return place;
}

const std::string& SourceLines::where(std::uint32_t site) {
  const auto [known, is_new] = sites_.try_emplace(site);
  if (!is_new || summary_.objects[site].type != ObjectType::site) return known->second;
  for (const Frame& frame : parse_frames(summary_.objects[site].path)) {
    const auto [place, is_first] = frames_.try_emplace({frame.module, frame.address});
    if (is_first) place->second = describe(frame);
    if (const std::optional<std::string>& text = place->second) return known->second = *text;
  }
  return known->second;
}

std::vector<std::string> SourceLines::weightiest(const SiteWeights& sites) {
  constexpr std::size_t most = 3;
  std::map<std::string, double> by_place;
  for (const auto& [site, weight] : sites) {
    if (weight > 0 && !where(site).empty()) by_place[where(site)] += weight;
  }
  std::vector<std::pair<std::string, double>> sorted(by_place.begin(), by_place.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& place) { return place.second; });
  std::vector<std::string> places;
  for (const auto& [place, weight] : sorted) {
    if (places.size() < most && weight >= sorted.front().second / 10) places.push_back(place);
  }
  return places;
}

std::vector<std::string> SourceLines::notes(const std::set<std::string>& places) const {
  std::set<std::string> notes;
  for (const auto& [place, problem] : problems_) {
    if (places.contains(place)) notes.insert(problem);
  }
  return {notes.begin(), notes.end()};
}

}  // namespace plenum::trace
