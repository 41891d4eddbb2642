#pragma once

#include "dsm/protocol/envelope.hpp"

#include <functional>
#include <unordered_map>
#include <vector>

namespace plenum::dsm {

/// A server's outgoing messages, joined into one stream for each other server and each of its own ranks.
class Post {
 public:
  Post(const Job& job, int domain) : job_(job), domain_(domain) {}

  /// See seal() for `tail`.
  template <class M>
  std::byte* send(Peer to, const M& message, std::size_t tail = 0) {
    return seal(stream_to(to), message, Route::to_peer(to), tail);
  }
  /// For a message that can wait until another goes to the same server, and may come in any order.
  template <class M>
  void send_along(int domain, const M& message) {
    seal(riders_[domain], message);
  }
  void send_riders(int domain) {
    if (!riders_[domain].empty()) stream_to({domain});
  }
  /// Passes a rank's message on to another server.
  template <class M>
  void forward(Peer from, int domain, const M& message) {
    seal(stream_to({domain}), message, Route::from_peer(from));
  }

  /// A rank of another domain is reached through its server.
  Buffer& stream_to(Peer to) {
    if (to.domain != domain_) to.rank = Peer::server;
    if (to == Peer{domain_}) return to_self;
    require(to.domain >= 0 && to.rank >= Peer::server, "a message names a domain or a rank that the job lacks");
    Buffer& stream = streams_[to.is_server() ? -1 - to.domain : to.rank];
    if (!stream.empty()) return stream;
    require(to.is_server() ? to.domain < job_.domains : job_.peer(to.rank) == to,
            "a message names a domain or a rank that the job lacks");
    waiting_.emplace_back(to, &stream);
    return stream;
  }

  bool is_only_for_a_server() const { return waiting_.size() == 1 && waiting_[0].first.is_server(); }
  /// Calls deliver(to, stream) for each stream with something in it, and empties it.
  template <class F>
  void drain(F deliver) {
    for (auto [to, stream] : waiting_) {
      if (const auto riders = to.is_server() ? riders_.find(to.domain) : riders_.end(); riders != riders_.end()) {
        stream->append(riders->second);
        riders->second.clear();
      }
      if (!stream->empty()) deliver(to, *stream);
      stream->clear();
    }
    waiting_.clear();
  }

  /// Sends what there is for another server now, if there is a way to, and not at the end of the batch.
  void hurry(int domain) {
    if (express) express(domain, stream_to({domain}));
  }

  /// Takes a stream's contents, and empties it.
  std::function<void(int domain, Buffer&)> express;
  Buffer to_self;
  /// A cell has changed that some rank of the domain may be waiting on.
  bool wake_ranks = false;

 private:
  const Job& job_;
  int domain_;
  std::unordered_map<int, Buffer> streams_, riders_;
  std::vector<std::pair<Peer, Buffer*>> waiting_;
};

}  // namespace plenum::dsm
