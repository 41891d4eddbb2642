#include "dsm/runtime/liveness.hpp"

#include "dsm/runtime/background.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <csignal>

namespace plenum::dsm {

Clock::duration pulse_period(Clock::duration lease) {
  return std::min<Clock::duration>(lease / 8, std::chrono::milliseconds(20));
}

std::optional<std::string> Lookout::look() {
  if (segment_.marker(mark_) == 0) return fate_;
  const std::uint64_t count = heartbeat_.count;
  silence_ = std::exchange(seen_, count) == count ? silence_ + 1 : 0;
  if (silence_ > patience_ && !has_ended()) kill("was silent for a lease, and was killed");
  return std::nullopt;
}

void Lookout::kill(const std::string& reason) {
  fate_ = reason;
  if (const pid_t process = segment_.marker(mark_); process > 0) ::kill(process, SIGKILL);
}

Pulse::Pulse(const Control& control, Peer self, int local, Clock::duration lease, Supervisor supervisor)
    : heartbeat_(control.desks()[local].heartbeat) {
  thread_ = start_thread("plenum-pulse", [=, this](const std::stop_token& stop) {
    Lookout server(control.segment(), control.server_mark(), control.server_heartbeat(), lease);
    Board& board = control.board();
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    for (; !stop.stop_requested(); alarm.wait_for(lock, stop, pulse_period(lease), [] { return false; })) {
      ++heartbeat_.count;
      if (const auto fate = server.look(); fate && !board.stopped) {
        const std::string reason = fmt::format("the server of domain {} {}, and its data is lost", self.domain, *fate);
        board.status = 1;
        board.doom(reason);
        if (!board.stopped.exchange(true)) supervisor.report(reason);
        control.wake_ranks();
      }
      if (board.stopped && board.doomed) supervisor.end_soon(board.status);
    }
  });
}

Pulse::~Pulse() { heartbeat_.ended = true; }

}  // namespace plenum::dsm
