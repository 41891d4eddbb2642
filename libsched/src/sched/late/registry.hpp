#pragma once

// The directory through which jobs find daemons. It holds NAME.machine for each daemon, and NAME@TICKET.request and
// then NAME@TICKET.reply for each worker that a job asks for.

#include "sched/broker/provisioner.hpp"
#include "sched/link/ticket.hpp"

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace plenum::sched {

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

 private:
  std::filesystem::path path_;
};

/// A job's request to a daemon for one worker. It holds the job's key, so its files go when this does.
class DaemonRequest {
 public:
  /// Throws ResourceError.
  DaemonRequest(const Registry&, const std::string& machine, const std::string& job, int guest, const Ticket&);
  DaemonRequest(const DaemonRequest&) = delete;
  DaemonRequest& operator=(const DaemonRequest&) = delete;
  ~DaemonRequest();

  /// Once the daemon has answered: why it declines, which is empty if it does not.
  std::optional<std::string> reply() const;

 private:
  std::filesystem::path request_, reply_;
};

}  // namespace plenum::sched
