#pragma once

#include "farm/settings.hpp"

namespace plenum::farm {

/// Runs the commands as a pool's tasks, one at a time on each compute rank. Returns the exit status.
int run_on_ranks(int argc, char** argv, const Settings& settings);

}  // namespace plenum::farm
