#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace plenum::trace {

/// A run in a trace directory.
struct FoundRun {
  std::filesystem::path folder;
  std::int64_t start_ns = 0;
};

/// The run that started last, if `directory` holds any.
std::optional<FoundRun> newest_run(const std::filesystem::path& directory);

/// The managers' folders that the paths stand for, as Trace::open() describes; a file stands for itself.
/// UsageError, naming the path, if one holds no trace.
std::vector<std::filesystem::path> locate_managers(const std::vector<std::filesystem::path>& paths);

struct LocatedRun {
  std::string name;
  std::map<std::int32_t, std::filesystem::path> managers;
};

/// As locate_managers(), going by folders' names alone. UsageError unless they are `<run>/manager-<n>` of one run.
LocatedRun locate_run(const std::vector<std::filesystem::path>& paths);

/// The numbers of the segments in a manager's folder, ascending.
std::vector<std::uint32_t> list_segments(const std::filesystem::path& manager_folder);

}  // namespace plenum::trace
