#pragma once

// A server and its compute ranks watch each other. Under `survive` a silent process is killed, and otherwise named.

#include "dsm/runtime/control.hpp"
#include "dsm/runtime/supervisor.hpp"

#include <functional>
#include <optional>
#include <string>
#include <thread>

namespace plenum::dsm {

/// How often heartbeats are given and looked at.
Clock::duration pulse_period(const Job&);

/// A thread that calls `beat` now, and then once a period.
std::jthread start_pulse(const Job&, std::function<void()> beat);

/// Watches one process of the domain. Silence is counted in looks, not read from the clock, so that a job that was
/// suspended as a whole goes on. Call look() or is_first_to_miss() once a period.
class Lookout {
 public:
  Lookout(const SharedSegment& segment, int mark, Heartbeat& heartbeat, const Job& job)
      : segment_(segment), mark_(mark), heartbeat_(heartbeat), patience_(job.lease / pulse_period(job)) {}

  /// Kills a process that has been silent for a lease, and says why once it is dead.
  std::optional<std::string> look();
  void kill(const std::string& reason);
  /// Whether it has been silent for a lease, and no lookout has said so yet.
  bool is_first_to_miss();
  bool has_ended() const { return heartbeat_.ended; }

 private:
  bool is_silent();

  const SharedSegment& segment_;
  int mark_;
  Heartbeat& heartbeat_;
  std::int64_t patience_, silence_ = 0;
  std::uint64_t seen_ = 0;
  std::string fate_ = "died";
};

/// A compute rank's thread that gives its heartbeat and watches the server.
class Pulse {
 public:
  Pulse(const Control&, const Job&, int rank, Supervisor);
  ~Pulse();
  Pulse(const Pulse&) = delete;
  Pulse& operator=(const Pulse&) = delete;

 private:
  void stop_if_server_lost();

  const Control& control_;
  const int domain_;
  const Supervisor supervisor_;
  Heartbeat& heartbeat_;
  Lookout server_;
  std::jthread thread_;
};

}  // namespace plenum::dsm
