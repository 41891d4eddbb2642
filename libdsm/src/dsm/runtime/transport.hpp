#pragma once

#include "dsm/common/own_traffic.hpp"
#include "dsm/protocol/envelope.hpp"
#include "dsm/startup/communicator.hpp"

#include <deque>
#include <list>
#include <mutex>
#include <unordered_map>

namespace plenum::dsm {

/// A stream of bytes between each pair of servers, over two-sided MPI. No call waits for another process.
class Transport {
 public:
  using Handler = detail::FunctionRef<void(int domain, const Envelope&)>;

  /// A server's rank in the communicator is its domain.
  explicit Transport(Communicator servers);
  ~Transport();
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;

  /// Takes the stream's contents.
  void send(int domain, Buffer& stream);
  /// Moves things along, and hands over the messages that have come. Returns whether anything happened.
  bool poll(Handler);
  bool has_sent_all() const { return sends_.empty(); }

  /// Gives a sign of life outside the stream, or with no domain only moves earlier ones along. Unlike the other calls
  /// it may come from another thread. It waits while one of them is inside MPI, and does nothing if MPI forbids that.
  void beat(std::optional<int> domain);
  /// Call it before the last message, after which the peer receives no more.
  void stop_beating();
  /// Whether anything, even part of a message, has come from there since the last call.
  bool has_heard_from(int domain) { return std::exchange(channels_[domain].heard, false); }

 private:
  struct Channel {
    Buffer backlog;  // what waits for a send to finish
    int sends = 0;
    bool heard = false;
    Inbox inbox;
    std::deque<std::pair<MPI_Message, int>> matched;  // and their sizes
    MPI_Request receiving = MPI_REQUEST_NULL;
  };
  struct Send {
    int domain;
    Buffer bytes;
    std::vector<MPI_Request> pieces;
  };

  template <class F, class... Arguments>
  void call(F function, Arguments... arguments) {
    const std::scoped_lock lock(mpi_);
    const OwnTraffic own;
    check_mpi(function(arguments...));
  }
  void start_send(int domain, Channel&, Buffer& bytes);
  bool is_sent(Send&);
  bool finish_sends();
  bool receive(int domain, Channel&, Handler);

  Communicator servers_;
  std::mutex mpi_;  // over calls of MPI, and beats_
  bool beats_ = false;
  std::unordered_map<int, Channel> channels_;
  std::list<Send> sends_, spare_sends_;
  std::vector<int> receiving_from_;
};

}  // namespace plenum::dsm
