#pragma once

// What `survive` needs from whatever started the job.

#include <chrono>

namespace plenum::dsm {

/// Throws UsageError if the launcher would end the job at its first loss.
void check_launcher_survives();

/// Tell plenum-run's supervisor of this rank, if it has one, from when to when the rank's death can be survived.
void announce_survival(std::chrono::nanoseconds lease, bool computes);
void announce_close();

}  // namespace plenum::dsm
