#pragma once

#include "command.hpp"

#include <vector>

namespace plenum::launcher {

struct Result {
  int status = 0;
  std::vector<int> lost;  ///< MPI ranks
  std::string reason;     ///< of a failure that the status alone does not explain
};

/// Runs the command to its end, and leaves no process behind. With `quiet_output` the job's standard output goes to
/// standard error.
Result run_job(const Request& request, const Command& command, bool quiet_output);

}  // namespace plenum::launcher
