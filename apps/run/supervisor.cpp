#include "supervisor.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <string>

namespace plenum::launcher {
namespace {

/// The runtime queues SIGUSR1 with its lease in milliseconds once it can survive a loss, and with 0 once it has closed.
/// A rank that was set aside negates the lease.
enum class Phase { starting, surviving, closed };

/// The runtime kills a rank that is stopped, but only while it is open.
constexpr long default_lease_ms = 10'000;

Ending ending_of(int status, Phase phase, bool computes) {
  if (status == 0) return computes ? Ending::succeeded : Ending::served;
  if (phase == Phase::starting) return Ending::fatal;
  const bool survived = WIFSIGNALED(status) && (phase == Phase::surviving || WTERMSIG(status) == SIGKILL);
  return survived ? Ending::lost : Ending::failed;
}

}  // namespace

int supervise(const Words& program) {
  const bool reports = std::getenv(wants_reports) != nullptr;
  unsetenv(wants_reports);
  setenv("PLENUM_RUN_SUPERVISOR", std::to_string(getpid()).c_str(), 1);
  // mpirun signals a rank's whole process group, so the program gets these too, and this process outlasts it.
  const sigset_t signals = block_signals({SIGCHLD, SIGUSR1, SIGUSR2, SIGTERM, SIGINT, SIGHUP});
  adopt_orphans();
  const pid_t child = start(program, SIGKILL);

  Phase phase = Phase::starting;
  long lease_ms = default_lease_ms;
  int status = 0;
  bool stopped = false, computes = true;
  // Of two pending signals the lower comes first, so a phase is seen before the death that follows it.
  for (bool ended = false; !ended;) {
    const timespec lease{lease_ms / 1000, lease_ms % 1000 * 1'000'000};
    siginfo_t info{};
    const int signal = sigtimedwait(&signals, &info, stopped ? &lease : nullptr);
    if (signal < 0 && errno == EAGAIN) kill(child, SIGKILL);
    if (signal == SIGUSR1 && info.si_code == SI_QUEUE) {
      phase = info.si_value.sival_int != 0 ? Phase::surviving : Phase::closed;
      if (phase == Phase::surviving) {
        lease_ms = std::abs(info.si_value.sival_int);
        computes = info.si_value.sival_int > 0;
      }
    }
    if (signal == SIGCHLD && waitpid(child, &status, WNOHANG | WUNTRACED | WCONTINUED) == child) {
      stopped = WIFSTOPPED(status);
      ended = WIFEXITED(status) || WIFSIGNALED(status);
    }
  }
  end_descendants();

  if (reports) {
    const char* rank = std::getenv("OMPI_COMM_WORLD_RANK");
    fmt::print(stderr, "{}{} {} {}\n", report_mark, static_cast<char>(ending_of(status, phase, computes)),
               exit_status(status), rank != nullptr ? rank : "0");
  }
  // MPI tells the other ranks of a death only if the process that it started dies.
  if (WIFSIGNALED(status)) raise(SIGKILL);
  return exit_status(status);
}

}  // namespace plenum::launcher
