#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "plenum/error.hpp"
#include "trace/model/format.hpp"
#include "trace/model/summary.hpp"

namespace plenum::trace {

inline constexpr std::uint32_t threaded_format_version = 2;

/// A file was written by a later version of Plenum.
struct NewerFormat : Error {
  NewerFormat(const std::filesystem::path& file, std::uint64_t version);
};

/// A manager's log is a sequence of segments. Each is a journal while it grows, and then one sealed file.
struct Segment {
  std::int32_t manager = 0;
  std::uint32_t sequence = 0;
  bool last = false;  // the manager ended with this one
  Summary summary;    // of this segment's events alone; its objects may repeat
};

/// Sets the run's start to now, and gives it a name that sorts by that and that no other run has.
void name_run(RunInfo& run);
/// The start that name_run() put in a name, if it is such a name.
std::optional<std::int64_t> run_start_ns(const std::string& name);

std::filesystem::path manager_folder(const std::filesystem::path& run_folder, std::int32_t manager);
std::filesystem::path sealed_path(const std::filesystem::path& manager_folder, std::uint32_t sequence);
std::filesystem::path journal_path(const std::filesystem::path& manager_folder, std::uint32_t sequence);

/// The number in the name of a manager's folder, or of a sealed file or journal, if it is named like one.
std::optional<std::int32_t> manager_number(const std::filesystem::path& folder);
std::optional<std::uint32_t> sequence_number(const std::filesystem::path& file);

/// Creates the folder and what leads to it. Only its owner may enter a run's folder.
void create_run_folder(const std::filesystem::path& run_folder);

}  // namespace plenum::trace
