#include "trace/read/locate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "plenum/error.hpp"
#include "trace/store/layout.hpp"

namespace plenum::trace {
namespace {

namespace fs = std::filesystem;

/// Nothing, if the folder cannot be read.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

std::vector<fs::path> managers_in(const fs::path& run_folder) {
  std::vector<fs::path> managers = entries_of(run_folder);
  std::erase_if(managers, [](const fs::path& entry) { return !manager_number(entry); });
  return managers;
}

std::vector<fs::path> managers_at(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!error && !fs::is_directory(status)) return {path};
  if (!error) std::ignore = fs::directory_iterator(path, error);
  if (error) throw UsageError(fmt::format("cannot read the trace {}: {}", path.string(), error.message()));

  if (std::vector<fs::path> managers = managers_in(path); !managers.empty()) return managers;
  if (const std::optional<FoundRun> run = newest_run(path)) {
    std::vector<fs::path> managers = managers_in(run->folder);
    if (!managers.empty()) return managers;
    std::ignore = fs::directory_iterator(run->folder, error);
    throw UsageError(fmt::format("cannot read the newest run, {}: {}", run->folder.string(),
                                 error ? error.message() : "it holds no manager's folder"));
  }
  if (!list_segments(path).empty()) return {path};
  // Whatever these are, the reader's verdict on them says more than "no trace".
  std::vector<fs::path> files = entries_of(path);
  std::erase_if(files, [](const fs::path& entry) { return entry.extension() != ".h5"; });
  if (!files.empty()) return files;
  throw UsageError(
      fmt::format("{} holds no trace; record one with PLENUM_OPTIONS=trace={}", path.string(), path.string()));
}

}  // namespace

std::optional<FoundRun> newest_run(const fs::path& directory) {
  std::optional<FoundRun> newest;
  for (const fs::path& entry : entries_of(directory)) {
    std::error_code error;
    if (!fs::is_directory(entry, error)) continue;
    std::optional<std::int64_t> start = run_start_ns(entry.filename());
    if (!start && !managers_in(entry).empty()) {  // a run that its owner has renamed
      const auto changed = std::chrono::file_clock::to_sys(fs::last_write_time(entry, error));
      start = std::chrono::nanoseconds(changed.time_since_epoch()).count();
    }
    if (start && (!newest || *start >= newest->start_ns)) newest = FoundRun{entry, *start};
  }
  return newest;
}

std::vector<fs::path> locate_managers(const std::vector<fs::path>& paths) {
  if (paths.empty()) throw UsageError("name the directory that holds the trace");
  std::vector<fs::path> managers;
  std::set<fs::path> seen;
  for (const fs::path& path : paths) {
    for (fs::path& manager : managers_at(path)) {
      std::error_code error;
      if (seen.insert(fs::canonical(manager, error)).second || error) managers.push_back(std::move(manager));
    }
  }
  return managers;
}

LocatedRun locate_run(const std::vector<fs::path>& paths) {
  LocatedRun run;
  for (const fs::path& given : locate_managers(paths)) {
    std::error_code error;
    const fs::path folder = fs::canonical(given, error);
    const std::optional<std::int32_t> manager = manager_number(folder);
    if (!manager)
      throw UsageError(fmt::format("{} is not a trace directory, a run's folder or a manager's", given.string()));
    const std::string name = folder.parent_path().filename();
    if (!run.managers.empty() && name != run.name) {
      throw UsageError(fmt::format("the folders hold the runs {} and {}: name the folders of one run", run.name, name));
    }
    run.name = name;
    run.managers.emplace(*manager, folder);
  }
  return run;
}

std::vector<std::uint32_t> list_segments(const fs::path& manager_folder) {
  std::set<std::uint32_t> sequences;
  // A listing may miss a segment that is sealed meanwhile under both of its names, but not twice.
  for (int pass = 0; pass < 2; ++pass) {
    for (const fs::path& entry : entries_of(manager_folder)) {
      if (const auto sequence = sequence_number(entry)) sequences.insert(*sequence);
    }
  }
  return {sequences.begin(), sequences.end()};
}

}  // namespace plenum::trace
