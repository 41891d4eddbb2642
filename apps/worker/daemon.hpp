#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace plenum::worker {

/// What a machine's owner allows.
struct Terms {
  std::string registry, name;
  std::uint64_t workers = 0;  ///< 0 for one on each core
  double most_load = -1;      ///< negative for the number of cores
  std::vector<std::string> labels, plugins;
  bool allows_shipped_code = false;
};

/// Serves one job after another, until SIGTERM or SIGINT. Throws UsageError if it cannot start.
void run_daemon(Terms terms);

}  // namespace plenum::worker
