#pragma once

// What resuming needs to know of this process and its machine.

#include "dsm/checkpoint/vault.hpp"

namespace plenum::dsm {

/// Of this process's executable and arguments.
store::Identity own_identity();

/// Until Slurm ends the job that this process is in, if it will.
std::optional<std::chrono::seconds> time_left_in_slurm();

/// One with a thread of its own.
std::shared_ptr<Vault> make_vault();

}  // namespace plenum::dsm
