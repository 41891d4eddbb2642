#pragma once

// The directory through which jobs find daemons. It holds NAME.machine for each daemon; NAME@TICKET.request and then
// NAME@TICKET.reply for each worker that a job asks for; and HASH.plugin for the code that jobs ship.

#include "sched/broker/provisioner.hpp"

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plenum::sched {

/// An INI file without sections.
using Record = std::map<std::string, std::string, std::less<>>;

/// Nothing if the file is not there. Throws Error if it is no record.
std::optional<Record> read_record(const std::filesystem::path& file);
/// Readers see all of it or none. Throws ResourceError.
void write_record(const std::filesystem::path& file, const Record& record);

/// What two machines must share to work on one job: "Plenum 1.2.3 on x86_64".
std::string build_name();
/// Names a plugin by its contents, to notice damage and not malice. Empty if it cannot be read.
std::string hash_of_file(const std::filesystem::path& file);
/// Whether it is a regular file of this user that no one else can write.
bool is_own_file(const std::filesystem::path& file);
/// Whether it can be a machine's name or a label: letters, digits, '.', '_' and '-'.
bool is_plain_name(std::string_view name);

struct Listing {
  Machine machine;
  std::uint64_t cores = 0, memory = 0;
  std::string build;
};

class Registry {
 public:
  static constexpr std::chrono::seconds listing_life{30};

  /// Creates the directory if it is missing; empty means the default one. Throws UsageError unless it belongs to this
  /// user and no one else can write to it or replace it.
  explicit Registry(const std::string& directory);

  const std::filesystem::path& path() const { return path_; }

  /// Throws as the constructor does, if that has changed since.
  void check() const;

  /// By name. It adds a warning for each entry that it skips.
  std::vector<Listing> list(std::vector<std::string>& warnings) const;
  /// Adds or renews an entry.
  void advertise(const Listing& listing) const;
  void withdraw(const std::string& machine) const;

  std::filesystem::path plugin(const std::string& hash) const { return path_ / (hash + ".plugin"); }
  /// Copies a plugin in, and returns its hash.
  std::string ship(const std::filesystem::path& plugin) const;

 private:
  std::filesystem::path path_;
};

}  // namespace plenum::sched
