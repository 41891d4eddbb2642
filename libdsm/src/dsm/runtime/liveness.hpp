#pragma once

// Under `survive`, a server and its compute ranks watch each other.

#include "dsm/runtime/control.hpp"
#include "dsm/runtime/supervisor.hpp"

#include <optional>
#include <string>
#include <thread>

namespace plenum::dsm {

/// How often heartbeats are given and looked at.
Clock::duration pulse_period(Clock::duration lease);

/// Watches one process of the domain. Silence is counted in looks, not read from the clock, so that a job that was
/// suspended as a whole goes on.
class Lookout {
 public:
  Lookout(const SharedSegment& segment, int mark, const Heartbeat& heartbeat, Clock::duration lease)
      : segment_(segment), mark_(mark), heartbeat_(heartbeat), patience_(lease / pulse_period(lease)) {}

  /// Call it once a period. It kills a process that has been silent for a lease, and says why once it is dead.
  std::optional<std::string> look();
  void kill(const std::string& reason);
  bool has_ended() const { return heartbeat_.ended; }

 private:
  const SharedSegment& segment_;
  int mark_;
  const Heartbeat& heartbeat_;
  std::int64_t patience_, silence_ = 0;
  std::uint64_t seen_ = 0;
  std::string fate_ = "died";
};

/// A compute rank's thread that gives its heartbeat, and stops the domain if the server is lost.
class Pulse {
 public:
  Pulse(const Control&, Peer self, int local, Clock::duration lease, Supervisor);
  ~Pulse();
  Pulse(const Pulse&) = delete;
  Pulse& operator=(const Pulse&) = delete;

 private:
  Heartbeat& heartbeat_;
  std::jthread thread_;
};

}  // namespace plenum::dsm
