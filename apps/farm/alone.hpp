#pragma once

#include "farm/settings.hpp"

namespace plenum::farm {

/// Runs the commands on this machine, with no MPI. Returns the exit status.
int run_alone(const Settings& settings);

/// How many commands run at once on this machine.
std::size_t count_slots(const Settings& settings);

}  // namespace plenum::farm
