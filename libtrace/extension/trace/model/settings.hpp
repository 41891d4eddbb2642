#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "trace/model/event.hpp"

namespace plenum::trace {

/// Some ranks, as inclusive ranges. With no range it holds every rank.
struct RankSet {
  std::vector<std::pair<std::int32_t, std::int32_t>> ranges{};

  bool contains(std::int32_t rank) const;
};

/// Whether a path is chosen by any of the shell patterns, or lies in a group that is. No pattern chooses every path.
bool path_matches(const std::vector<std::string>& patterns, const std::string& path);

// Lists are separated by commas, semicolons, plus signs or spaces. Bad text is a UsageError that names the fix.
/// "0-3+8+servers", or "s1" for the server of domain 1.
RankSet parse_ranks(std::string_view text);
/// Names of kinds, and the families accesses, reads, writes, copies, memory, locks and tasks.
KindSet parse_kinds(std::string_view text);
/// Patterns are separated by commas, semicolons or plus signs, since a name may hold spaces.
std::vector<std::string> parse_patterns(std::string_view text);

/// What the trace options ask for.
struct Settings {
  std::filesystem::path directory{};  // empty when tracing is off
  Mode mode = Mode::events;
  std::chrono::nanoseconds sample_interval = std::chrono::milliseconds(10);
  std::vector<std::string> objects{};  // which arrays, variables and mutexes are recorded
  KindSet kinds = all_kinds;
  RankSet ranks{};
  std::vector<std::string> counters{};
  std::uint64_t budget_bytes = std::numeric_limits<std::uint64_t>::max();  // on disk, per manager
  bool paused = false;                                                     // until the program resumes

  std::map<std::string, std::string> filter_options{};  // as typed, for readers of the trace

  bool enabled() const { return !directory.empty(); }
};

}  // namespace plenum::trace
