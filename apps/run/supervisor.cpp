#include "supervisor.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <ctime>
#include <string>

namespace plenum::launcher {
namespace {

/// The runtime queues SIGRTMIN with one of these, plus `stages` times its lease in milliseconds.
enum class Stage { starting, computing, serving, closing, finished, unmet_loss, bereaved };
constexpr int stages = 8;

/// What the runtime has said of its process.
struct Standing {
  Stage stage = Stage::starting;
  bool computes = true, is_bereaved = false;
  long lease_ms = 10'000;  // the runtime kills a rank that is stopped, but only while it is open

  void note(int value) {
    const auto next = static_cast<Stage>(value % stages);
    is_bereaved |= next == Stage::bereaved;
    if (next == Stage::bereaved) return;
    if (next > Stage::serving || stage == Stage::unmet_loss) {
      stage = std::max(stage, next);
      return;
    }
    *this = {next, next == Stage::computing, false, value / stages};
  }

  Ending ending(int status) const {
    if (stage == Stage::unmet_loss) return Ending::unmet;
    if (status == 0 && stage == Stage::computing) return Ending::lost;
    if (status == 0) return computes ? Ending::succeeded : Ending::served;
    if (!WIFSIGNALED(status) && (is_bereaved || !computes)) return Ending::bereaved;
    if (stage == Stage::starting) return Ending::fatal;
    if (!WIFSIGNALED(status)) return Ending::failed;
    if (stage == Stage::serving) return Ending::lost_server;
    if (stage < Stage::closing) return Ending::lost;
    return WTERMSIG(status) == SIGKILL && (stage == Stage::finished || !computes) ? Ending::lost : Ending::failed;
  }
};

void report(Ending ending, int status) {
  const char* rank = "0";
  for (const char* variable : {"PMI_RANK", "OMPI_COMM_WORLD_RANK"}) {
    if (const char* value = std::getenv(variable)) rank = value;
  }
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  fmt::print(stderr, "{}{} {} {} {}\n", report_mark, static_cast<char>(ending), status, rank, host.data());
}

}  // namespace

int supervise(const Words& program, bool kills_if_stopped) {
  const bool reports = std::getenv(wants_reports) != nullptr;
  unsetenv(wants_reports);
  setenv("PLENUM_RUN_SUPERVISOR", std::to_string(getpid()).c_str(), 1);
  // mpirun signals a rank's whole process group, so the program gets these too, and this process outlasts it.
  const sigset_t signals = block_signals(std::array{SIGCHLD, SIGRTMIN, SIGTERM, SIGINT, SIGHUP});
  adopt_orphans();
  if (reports) report(Ending::none, 0);
  const pid_t child = start(program, SIGKILL);

  Standing standing;
  int status = 0;
  bool stopped = false;
  for (bool ended = false;;) {
    // After its end, there remain only the stages that it had queued.
    const long patience_ms = ended ? 0 : standing.lease_ms;
    const timespec patience{patience_ms / 1000, patience_ms % 1000 * 1'000'000};
    siginfo_t info{};
    const int signal = sigtimedwait(&signals, &info, stopped || ended ? &patience : nullptr);
    if (signal < 0 && errno == EAGAIN && ended) break;
    if (signal < 0 && errno == EAGAIN) kill(child, SIGKILL);
    if (signal == SIGRTMIN && info.si_code == SI_QUEUE) standing.note(info.si_value.sival_int);
    if (signal == SIGCHLD && waitpid(child, &status, WNOHANG | WUNTRACED | WCONTINUED) == child) {
      stopped = kills_if_stopped && WIFSTOPPED(status);
      ended = WIFEXITED(status) || WIFSIGNALED(status);
    }
  }
  end_descendants();

  if (reports) report(standing.ending(status), exit_status(status));
  // MPI tells the other ranks of a death only if the process that it started dies.
  if (WIFSIGNALED(status)) raise(SIGKILL);
  return exit_status(status);
}

}  // namespace plenum::launcher
