#pragma once

#include "dsm/server/meetings.hpp"
#include "dsm/server/membership.hpp"
#include "dsm/server/objects.hpp"
#include "dsm/server/services.hpp"
#include "dsm/server/stalls.hpp"
#include "dsm/server/windows.hpp"

namespace plenum::dsm {

/// One domain's memory server, as a state machine: messages and times go in, and messages come out.
/// Work comes in batches: begin_batch(), any calls of receive() and depart(), then end_batch().
class Server {
 public:
  Server(const Job&, int domain, Segment&, std::uint64_t heap_begin, Board&, Limits, Environment&);

  void begin_batch(Clock::time_point now);
  /// `source` is a rank of this domain, or another server.
  void receive(Peer source, const Envelope&);
  void depart(const message::Depart&);
  /// Counts as a heartbeat from the server before this one.
  void hear_predecessor() { membership_.on({}, message::Heartbeat{}); }
  void abandon(const std::string& reason) { membership_.abandon(reason); }
  /// Hands over each peer's outgoing stream, which `deliver` may take. Returns when the next batch is due at the
  /// latest.
  Clock::time_point end_batch(Clock::time_point now, detail::FunctionRef<void(Peer, Buffer&)> deliver);

  /// Offers a way to send the pieces of a long answer before the batch ends. `deliver` must empty the stream.
  void set_express(std::function<void(int domain, Buffer&)> deliver) { context_.post.express = std::move(deliver); }

  /// Whether ranks may be waiting on a cell that changed since the last call.
  bool take_wake_request() { return std::exchange(context_.post.wake_ranks, false); }
  bool finished() const { return membership_.finished(); }
  bool abandoned() const { return membership_.abandoned(); }
  const Membership& membership() const { return membership_; }
  bool has_left(int rank) const { return context_.has_left(rank); }
  std::size_t object_count() const { return objects_.count(); }
  trace::Recorder& recorder() { return context_.recorder; }
  void add_service(ServiceId id, Services::Maker make) { services_.add(id, make); }

 private:
  template <class M>
  void handle(Peer from, const Envelope&);
  void dispatch(Peer source, const Envelope&);
  void catch_up();

  void on(Peer from, const message::Sync&);
  void on(Peer from, const message::Write&);
  void on(Peer from, message::Depart);

  Context context_;
  ArraySites arrays_{context_};
  Homes homes_{context_, arrays_};
  Faces faces_{context_, arrays_};
  Copies copies_{context_, arrays_, faces_};
  Windows windows_{context_, arrays_};
  Variables variables_{context_};
  Mutexes mutexes_;
  Objects objects_{context_, {arrays_, copies_, variables_, mutexes_}};
  Meetings meetings_{context_};
  Losses losses_;
  Membership membership_;
  Services services_;
  Stalls stalls_{context_, variables_, services_};
  Inbox from_self_;
};

}  // namespace plenum::dsm
