#pragma once

// A guest is a process that helps a job without being one of its ranks. It is an outsider to every group and shares
// no memory: a service carries its conversation to a server, which acts for it. Its number comes from Job::guest().

#include "base/buffer.hpp"
#include "dsm/service/service.hpp"

#include <memory>

namespace plenum::dsm {

class Session;

/// A guest's stream of bytes to its server and back. One thread may send while another receives.
class GuestLine {
 public:
  virtual void send(Bytes) = 0;
  /// Appends what has come, after waiting for it until the deadline at most.
  virtual void receive(Buffer&, Clock::time_point deadline) = 0;

 protected:
  ~GuestLine() = default;
};

/// For a Port. Of the job it needs the number of seats, the domains and the lease.
std::shared_ptr<Session> open_guest_session(const Job&, int guest, GuestLine&, Scratch&);

/// A service may start the job's program again as a guest, with this variable set. Such a process calls the registered
/// function, which does not return, at the point where a rank would start its runtime.
inline constexpr const char* guest_variable = "PLENUM_LATE_WORKER";
using GuestMain = void (*)();
bool register_guest_main(GuestMain);
void divert_if_guest();

}  // namespace plenum::dsm
