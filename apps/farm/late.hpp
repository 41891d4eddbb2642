#pragma once

#include <cstddef>

namespace plenum::farm {

/// For a late worker, before it joins: registers the job that runs a farm's commands, in this process's folder and
/// environment. `slot` counts the machine's workers from 0.
void offer_to_run_commands(std::size_t slot);

}  // namespace plenum::farm
