#pragma once

#include "dsm/protocol/envelope.hpp"
#include "dsm/rank/line/latch.hpp"
#include "dsm/rank/line/waiter.hpp"

#include <deque>
#include <functional>
#include <optional>

namespace plenum::dsm {

/// One compute rank's messages to its server and back, for any number of threads. Messages keep the order in which they
/// are posted. Each request has a number, and whichever thread reads its reply hands that over.
class Line final : private Recipient {
 public:
  class Request;

  Line(Link& link, int rank) : link_(link), board_(link.board()), rank_(rank) { link.set_recipient(*this); }
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;

  /// Queues a message, which goes with the next flush, request or send.
  template <class M>
  void post(const M& message) {
    const std::scoped_lock lock(sending_);
    queue(message);
  }
  void flush() {
    const std::scoped_lock lock(sending_);
    send_queued();
  }
  template <class M>
  void send(const M& message) {
    const std::scoped_lock lock(sending_);
    queue(message);
    send_queued();
  }
  /// Like send(), through Link::send_soon().
  template <class M>
  void send_soon(const M& message) {
    const std::scoped_lock lock(sending_);
    queue(message);
    if (is_open()) link_.send_soon(out_);
    out_.clear();
  }
  /// Sends a message that no release need wait for. A service hears nothing of work that a thread has given up.
  template <class M>
  void notify(const M& message) {
    if (std::is_same_v<M, message::ForService> && Waiter::has_given_up()) return;
    const std::scoped_lock lock(sending_);
    seal(out_, message);
    send_queued();
  }
  /// For a reply without Bytes. Throws RankLost if the job is doomed.
  template <class Reply, class M>
  Reply call(const M& message);

  /// Whether the server may have yet to deal with something that was posted.
  bool has_unread() const { return heard_.load(std::memory_order_acquire) != posted_.load(std::memory_order_acquire); }
  /// Returns once it has. It does not throw.
  void sync();

  /// Like Link::wait, but throws RankLost if the job is doomed.
  bool wait(Condition, Clock::time_point deadline = Clock::time_point::max());
  void check_doom() const {
    if (is_doomed()) [[unlikely]]
      throw_doom();
  }

  /// Without a deadline it does not wait.
  std::optional<Buffer> service_message(ServiceId, std::optional<Clock::time_point> deadline);

  bool is_open() const { return open_.load(std::memory_order_relaxed); }
  /// Nothing is sent afterwards.
  void close() { open_ = false; }

 private:
  struct Mailbox {
    std::deque<Buffer> messages;
    std::atomic<bool> has_mail = false;
  };

  template <class M>
  std::uint64_t queue(const M& message, std::uint32_t request = 0) {
    seal(out_, message, {.request = request});
    const std::uint64_t position = posted_.load(std::memory_order_relaxed) + 1;
    posted_.store(position, std::memory_order_release);
    return position;
  }
  bool is_doomed() const { return board_.doomed || Waiter::has_given_up(); }
  void send_queued();
  std::uint32_t enrol(Request&);
  void read_input();
  void deliver(const Envelope&);
  bool take_directly(const Envelope&) override;
  [[noreturn]] void throw_doom() const;

  Link& link_;
  const Board& board_;
  const int rank_;
  std::atomic<bool> open_ = true;
  std::atomic<std::uint64_t> posted_ = 0, heard_ = 0;  // a reply shows that all before its request has been read

  Latch sending_{link_};
  Buffer out_;

  Latch receiving_{link_};  // over all below
  Inbox in_;
  std::vector<Request*> requests_{nullptr};  // by number. One that is given up keeps its number, for its late reply.
  std::vector<std::uint32_t> free_numbers_;
  std::array<Mailbox, service_count> mailboxes_;
};

/// A message that awaits its reply. A rank may have many under way.
class Line::Request {
 public:
  /// `take` gets the reply and any pieces before it, on any thread of the rank, and must not use the line.
  using Taker = std::function<void(const Envelope&)>;

  template <class M>
  Request(Line& line, const M& message, Taker take) : line_(line), take_(std::move(take)), number_(line.enrol(*this)) {
    const std::scoped_lock lock(line.sending_);
    position_.store(line.queue(message, number_), std::memory_order_relaxed);
    line.send_queued();
  }
  ~Request();
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  /// Returns once the reply has been taken. Throws RankLost if the job is doomed.
  void await();
  /// Whether it has been taken, after one look at what has come.
  bool poll();

 private:
  friend class Line;

  void await_unless(Condition give_up);

  Line& line_;
  Taker take_;
  std::atomic<bool> answered_ = false;
  std::atomic<std::uint64_t> position_ = 0;
  const std::uint32_t number_;
};

template <class Reply, class M>
Reply Line::call(const M& message) {
  Reply reply{};
  Request(*this, message, [&reply](const Envelope& envelope) { reply = unseal<Reply>(envelope); }).await();
  return reply;
}

}  // namespace plenum::dsm
