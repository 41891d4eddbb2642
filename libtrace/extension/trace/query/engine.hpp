#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "trace/query/query.hpp"

namespace plenum::trace {

/// Asks a running job through one of its posts on this node. Nothing if that post does not answer.
std::optional<Summary> ask_post(const std::string& run, std::int32_t post, const Query& query);

/// Asks the job that is writing to these paths, if it still runs on this node.
std::optional<Summary> ask_running_job(const std::vector<std::filesystem::path>& paths, const Query& query);

/// The part of the answer that these folders hold.
Summary read_part(const std::vector<std::filesystem::path>& manager_folders, const Query& query);

/// Merges the parts that were read on each node. UsageError if none has a trace, or if they are of different runs.
Summary merge_parts(const std::vector<Summary>& parts, const Query& query);

/// Answers from the running job if there is one, and otherwise from the files. The paths are as for Trace::open().
Summary answer(const std::vector<std::filesystem::path>& paths, const Query& query);

}  // namespace plenum::trace
