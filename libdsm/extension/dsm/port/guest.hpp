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

/// For a Port. Of the job it needs the number of seats, the domains and the lease. While its writes are diverted, it
/// keeps what it reads of arrays until its next acquire.
std::shared_ptr<Session> open_guest_session(const Job&, int guest, GuestLine&, Scratch&);
/// For the guest to attach, before it opens anything.
trace::Recorder& guest_recorder(Session&);

/// A service may want a copy of the program as it is just before the runtime starts, to make guests of. It registers a
/// function while the program loads, which may fork, and return a socket to the copy. The process's server gets that.
using NurseryStarter = base::Descriptor (*)();
bool register_nursery(NurseryStarter);
base::Descriptor start_nursery();

}  // namespace plenum::dsm
