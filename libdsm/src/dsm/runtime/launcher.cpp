#include "dsm/runtime/launcher.hpp"

#include <plenum/error.hpp>

#include <mpi.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <limits>

namespace plenum::dsm {
namespace {

void tell_supervisor(int value) {
  const char* supervisor = std::getenv("PLENUM_RUN_SUPERVISOR");
  const pid_t process = supervisor != nullptr ? std::atoi(supervisor) : 0;
  if (process > 1) sigqueue(process, SIGUSR1, {.sival_int = value});
}

}  // namespace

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

void announce_survival(std::chrono::nanoseconds lease, bool computes) {
  const std::int64_t milliseconds = std::chrono::ceil<std::chrono::milliseconds>(lease).count();
  tell_supervisor((computes ? 1 : -1) *
                  static_cast<int>(std::clamp<std::int64_t>(milliseconds, 1, std::numeric_limits<int>::max())));
}

void announce_close() { tell_supervisor(0); }

}  // namespace plenum::dsm
