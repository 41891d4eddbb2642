#pragma once

#include "command.hpp"
#include "reports.hpp"

namespace plenum::launcher {

/// Runs the command to its end, and leaves no process behind. With `quiet_output` the job's standard output goes to
/// standard error.
Result run_job(const Request& request, const Command& command, bool quiet_output);

}  // namespace plenum::launcher
