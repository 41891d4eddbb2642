#include "dsm/runtime/liveness.hpp"

#include "base/background.hpp"
#include "dsm/server/membership.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <csignal>

namespace plenum::dsm {

Clock::duration pulse_period(const Job& job) {
  const Clock::duration period = std::max<Clock::duration>(job.lease / 8, std::chrono::nanoseconds(1));
  return job.survive ? std::min<Clock::duration>(period, std::chrono::milliseconds(20)) : period;
}

std::jthread start_pulse(const Job& job, std::function<void()> beat) {
  return start_thread("plenum-pulse",
                      [period = pulse_period(job), beat = std::move(beat)](const std::stop_token& stop) {
                        std::mutex mutex;
                        std::unique_lock lock(mutex);
                        std::condition_variable_any alarm;
                        for (; !stop.stop_requested(); alarm.wait_for(lock, stop, period, [] { return false; })) beat();
                      });
}

bool Lookout::is_silent() {
  const std::uint64_t count = heartbeat_.count;
  silence_ = std::exchange(seen_, count) == count ? silence_ + 1 : 0;
  return silence_ > patience_ && !has_ended();
}

bool Lookout::is_first_to_miss() { return is_silent() && heartbeat_.missed.exchange(seen_ + 1) != seen_ + 1; }

std::optional<std::string> Lookout::look() {
  if (segment_.marker(mark_) == 0) return fate_;
  if (is_silent()) kill("was silent for a lease, and was killed");
  return std::nullopt;
}

void Lookout::kill(const std::string& reason) {
  fate_ = reason;
  if (const pid_t process = segment_.marker(mark_); process > 0) ::kill(process, SIGKILL);
}

Pulse::Pulse(const Control& control, const Job& job, int rank, Supervisor supervisor)
    : control_(control),
      domain_(job.seats[rank].domain),
      supervisor_(supervisor),
      heartbeat_(control.desks()[job.seats[rank].local].heartbeat),
      server_(control.segment(), control.server_mark(), control.server_heartbeat(), job) {
  thread_ = start_pulse(job, [this, &job] {
    ++heartbeat_.count;
    if (job.survive) return stop_if_server_lost();
    // Of several servers, each is reported by the next.
    if (job.domains == 1 && server_.is_first_to_miss()) warn_user(silence_of_server(job, domain_));
  });
}

void Pulse::stop_if_server_lost() {
  Board& board = control_.board();
  if (const auto fate = server_.look(); fate && !board.stopped) {
    const std::string reason = fmt::format("the server of domain {} {}, and its data is lost", domain_, *fate);
    board.status = 1;
    board.doom(reason);
    if (!board.stopped.exchange(true)) supervisor_.report(reason);
    control_.wake_ranks();
  }
  if (board.stopped && board.doomed) supervisor_.end_soon(board.status);
}

Pulse::~Pulse() { heartbeat_.ended = true; }

}  // namespace plenum::dsm
