#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace plenum::sched {

/// An INI file without sections.
using Record = std::map<std::string, std::string, std::less<>>;

/// Nothing if the file is not there. Throws Error if it is no record.
std::optional<Record> read_record(const std::filesystem::path& file);
/// The same for one with a secret in it, which must be this user's alone. It may be a pipe.
std::optional<Record> read_private_record(const std::filesystem::path& file);
/// It is private, and readers see all of it or none. Throws ResourceError.
void write_record(const std::filesystem::path& file, const Record& record);

}  // namespace plenum::sched
