#include "sched/late/keeper.hpp"

#include "base/process.hpp"
#include "sched/late/stint.hpp"

#include <fmt/format.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <random>

namespace plenum::sched {
namespace {

/// A worker that keeps dying outside any task, as in a plugin's constructor, would do so for ever.
constexpr int most_idle_crashes = 3;

bool keep_worker(Calling& calling, const Terms& terms) {
  using namespace std::chrono_literals;
  using End = Stint::End;
  sigset_t stops, all;
  sigemptyset(&stops);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&stops, signal);
  }
  all = stops;
  sigaddset(&all, SIGCHLD);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  const base::Descriptor signals(signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals) base::throw_system_error("watch for", "signals");

  std::random_device random;
  Hello hello{.machine = terms.name, .labels = terms.labels, .token = std::uint64_t{random()} << 32 | random()};
  hello.guest = calling.guest;
  const bool is_hired = calling.guest != Hello::unasked;
  std::optional<dsm::Clock::time_point> lost_at;
  bool has_just_crashed = false;
  for (int idle_crashes = 0;; hello.guest = Hello::unasked) {
    const Stint::Outcome last = Stint(calling, terms, hello, signals.get()).run(lost_at ? 5s : 15s);
    // After a crash the link was sound a moment ago, so it is the job that has gone.
    if (calling.is_called_off || last.end == End::over || (has_just_crashed && last.end == End::job_gone)) return true;
    has_just_crashed = last.end == End::crashed;
    const bool is_away = last.end == End::unreachable || last.end == End::job_gone;
    if (last.was_welcomed) lost_at = dsm::Clock::now();
    if (last.end == End::crashed) idle_crashes = last.was_in_task ? 0 : idle_crashes + 1;
    // A job that has asked for a worker asks for the next one too.
    if (terms.is_spawned || !lost_at || last.end == End::refused || idle_crashes == most_idle_crashes ||
        (is_hired && (last.end == End::crashed || last.end == End::job_gone)) ||
        (last.end != End::crashed && dsm::Clock::now() - *lost_at >= terms.patience)) {
      terms.say(
          fmt::format("{}{}{}", is_away ? "cannot reach the job: " : "", last.reason,
                      last.end == End::job_gone && !lost_at ? "; a killed job leaves its invitation behind" : ""));
      return false;
    }
    if (last.was_welcomed) terms.say(fmt::format("{}; it joins again", last.reason));
    const timespec pause{0, last.was_welcomed ? 10'000'000 : 250'000'000};
    if (sigtimedwait(&stops, nullptr, &pause) > 0) return true;
  }
}

}  // namespace

pid_t start_keeper(Calling calling, const Terms& terms, const std::function<void()>& prepare) {
  if (const pid_t keeper = base::fork_process(); keeper != 0) return keeper;
  try {
    close_sockets_but({calling.socket.get()});
    if (prepare) prepare();
    _exit(keep_worker(calling, terms) ? 0 : 1);
  } catch (const std::exception& error) {
    std::fputs(fmt::format("plenum: a late worker cannot start: {}\n", error.what()).c_str(), stderr);
    _exit(1);
  }
}

}  // namespace plenum::sched
