#pragma once

#include "dsm/server/post.hpp"

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>

namespace plenum::dsm {

/// Messages of one kind that await an acknowledgement.
class Ledger {
 public:
  static constexpr int no_domain = -1;

  /// Returns the message's ticket.
  std::uint64_t open(int domain);
  void close(int domain, std::uint64_t ticket);
  void close_oldest(int domain) { close(domain, open_.at(domain).at(0)); }
  /// Stands for all messages so far.
  std::uint64_t mark() const { return next_; }
  /// Whether every message before the mark is acknowledged, but for those to one domain.
  bool settled(std::uint64_t mark, int except = no_domain) const;
  bool empty() const { return oldest_.empty(); }
  bool awaits(int domain) const;

 private:
  std::uint64_t next_ = 0;
  std::unordered_map<int, std::deque<std::uint64_t>> open_;
  std::set<std::pair<std::uint64_t, int>> oldest_;  // of each domain
};

/// Keeps synchronisation from overtaking the writes that it publishes.
///
/// A message that synchronises leaves only when the domain's earlier writes and invalidations are acknowledged. Those
/// to the message's own destination need not be: they arrive first, and what follows from them is then in that
/// domain's ledgers, where it holds up the next hop. A write is acknowledged only after all earlier invalidations,
/// since one of those may have removed a sharer that the write would otherwise have had to invalidate.
class Fence {
 public:
  Fence(Post& post, int domain, int domains) : post_(post), domain_(domain), is_pair_(domains == 2) {}

  template <class M>
  void send_write(int domain, const M& message) {
    writes_.open(domain);
    post_.send({domain}, message);
  }
  template <class M>
  std::byte* send_invalidation(int domain, M message, std::size_t tail = 0) {
    message.ticket = invalidations_.open(domain);
    return post_.send({domain}, message, tail);
  }
  std::uint64_t next_invalidation_ticket() const { return invalidations_.mark(); }
  /// For the answer to a write.
  template <class M>
  void acknowledge(Peer to, const M& message) {
    seal(stream_behind(answers_, to, 0), message, Route::to_peer(to));
  }
  /// For all messages about variables, mutexes and groups, which so keep their order.
  template <class M>
  void synchronise(int domain, const M& message, Peer from = {}) {
    seal(stream_behind(signals_, {domain}, writes_.mark()), message, Route::from_peer(from));
  }
  /// Of only two domains, each is exempt from the other's fence. So no barrier waits for this, and it need not cost a
  /// message of its own.
  void acknowledge_push(Peer to, std::uint64_t ticket);
  /// Calls back from advance(), once all earlier writes are visible everywhere.
  void when_settled(std::function<void()> callback);

  void on(Peer from, message::WriteAck) { writes_.close_oldest(from.domain); }
  void on(Peer from, message::InvalidateAck ack) { invalidations_.close(from.domain, ack.ticket); }
  void on(Peer from, message::Hurry) { post_.send_riders(from.domain); }
  /// Lets go what need wait no longer.
  void advance();

  bool settled() const { return writes_.empty() && invalidations_.empty(); }
  bool awaits_write(int domain) const { return writes_.awaits(domain); }

 private:
  struct Marks {
    std::uint64_t writes, invalidations;
  };
  struct Held {
    Marks marks;
    Buffer stream;
  };
  using Queues = std::map<int, std::deque<Held>>;

  bool passed(Marks marks, int except) const {
    return writes_.settled(marks.writes, except) && invalidations_.settled(marks.invalidations, except);
  }
  Buffer& stream_behind(Queues&, Peer to, std::uint64_t write_mark);
  void release(Queues&);

  Post& post_;
  int domain_;
  bool is_pair_;
  Ledger writes_, invalidations_;
  Queues answers_, signals_;
  std::deque<std::pair<Marks, std::function<void()>>> callbacks_;
};

}  // namespace plenum::dsm
