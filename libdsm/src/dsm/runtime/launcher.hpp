#pragma once

// What `survive` needs from whatever started the job.

#include <chrono>

namespace plenum::dsm {

/// Throws UsageError if the launcher would end the job at its first loss.
void check_launcher_survives();

/// What this process's death would mean from now on. plenum-run's supervisor has the same numbers.
enum class Stage {
  computing = 1,  ///< the servers will judge it
  serving,        ///< the compute ranks will
  closing,        ///< no one will, though the program may have work left
  finished,       ///< nothing is left for it to do
  unmet_loss,     ///< the job has failed, however this process ends
  bereaved,       ///< it fails only because another has failed or was lost
};

/// Tells plenum-run's supervisor of this rank, if it has one.
void announce(Stage, std::chrono::nanoseconds lease = {});

}  // namespace plenum::dsm
