#include "dsm/runtime/launcher.hpp"

#include <plenum/error.hpp>

#include <mpi.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <limits>

namespace plenum::dsm {

void check_launcher_survives() {
#ifdef OMPI_MAJOR_VERSION
  // mpirun passes its flags on in these variables.
  const char* flag = std::getenv(OMPI_MAJOR_VERSION < 5 ? "OMPI_MCA_orte_enable_recovery" : "OMPI_MCA_mpi_ft_enable");
  if (flag != nullptr && *flag != '0' && *flag != 'f') return;
  throw UsageError(
      "survive=true, but the launcher would end the job at its first loss: start it with plenum-run --survive");
#else
  throw UsageError(
      "survive=true needs Open MPI 4 or 5, and plenum-run --survive: this MPI ends a job at its first loss");
#endif
}

void announce(Stage stage, std::chrono::nanoseconds lease) {
  constexpr int stages = 8;
  const char* supervisor = std::getenv("PLENUM_RUN_SUPERVISOR");
  const pid_t process = supervisor != nullptr ? std::atoi(supervisor) : 0;
  const auto milliseconds = static_cast<int>(std::min<std::int64_t>(
      std::chrono::ceil<std::chrono::milliseconds>(lease).count(), std::numeric_limits<int>::max() / stages));
  // Unlike other signals, real-time ones are never merged.
  if (process > 1) sigqueue(process, SIGRTMIN, {.sival_int = milliseconds * stages + static_cast<int>(stage)});
}

}  // namespace plenum::dsm
