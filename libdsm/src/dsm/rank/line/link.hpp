#pragma once

#include "base/buffer.hpp"
#include "dsm/common/job.hpp"
#include "dsm/memory/segment.hpp"
#include "dsm/protocol/cells.hpp"
#include "dsm/protocol/envelope.hpp"
#include "dsm/service/service.hpp"

#include <plenum/detail/function_ref.hpp>

namespace plenum::dsm {

using Condition = detail::FunctionRef<bool()>;

/// Where a server in the rank's own process can hand over a message, which spares it three copies.
class Recipient {
 public:
  /// It never waits. It declines if the message would overtake another, which must then go the usual way.
  virtual bool take_directly(const Envelope&) = 0;

 protected:
  ~Recipient() = default;
};

/// All that a compute rank needs from the world outside the protocol. Any threads may call it at once, but send() and
/// receive() each take one at a time.
class Link {
 public:
  virtual ~Link() = default;

  virtual Segment& segment() = 0;
  virtual Board& board() = 0;
  virtual Scratch& scratch() = 0;

  /// Waits only while the queue to the server is full. Once the server has stopped, it does nothing.
  virtual void send(Bytes) = 0;
  /// The same, but in a burst of these calls the server may be left to find the bytes at its next look at the network.
  virtual void send_soon(Bytes bytes) { send(bytes); }
  virtual bool has_input() = 0;
  /// Appends what has come from the server.
  virtual void receive(Buffer&) = 0;
  /// It may be called from within any of the rank's calls of the link.
  virtual void set_recipient(Recipient&) {}

  /// Sleeps until the condition holds, and returns true, or until the deadline. Whoever makes it hold must wake().
  virtual bool wait(Condition, Clock::time_point deadline) = 0;
  /// Tries the condition for a few microseconds.
  virtual bool spin(Condition) = 0;
  /// Wakes the domain's ranks. The caller's last write was sequentially consistent.
  virtual void wake_ranks() = 0;
  /// Likewise, but only this rank's threads.
  virtual void wake_threads() = 0;
  virtual Clock::time_point now() = 0;
  /// Whether the process has a thread that it did not have when the runtime started.
  virtual bool has_new_threads() = 0;

  /// Collective among `members`, which are world ranks. Returns a Fortran handle.
  virtual int create_communicator(const std::vector<int>& members) = 0;
  virtual void free_communicator(int handle) = 0;
};

}  // namespace plenum::dsm
