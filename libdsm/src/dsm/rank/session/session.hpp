#pragma once

#include "dsm/rank/session/detour.hpp"
#include "dsm/rank/session/releases.hpp"

#include <memory>
#include <set>
#include <unordered_map>

namespace plenum::dsm {

class Team;
class Vault;

/// A rank's side of an array, a variable or a mutex, as its session knows it.
class Attendee {
 public:
  virtual ~Attendee() = default;
  /// The runtime has closed. Under the latch.
  virtual void on_close() {}
};

/// The parts that all of one compute rank's objects and threads share.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(std::shared_ptr<const Job>, int rank, std::unique_ptr<Link>, std::uint64_t cache_bytes);
  ~Session() { threads_->close(); }

  const Job& job() const { return *job_; }
  Peer self() const { return self_; }
  const Seat& seat() const { return job_->seats[self_.rank]; }
  std::uint64_t cache_bytes() const { return cache_limit(cache_bytes_, spare_memory()); }
  std::uint64_t spare_memory() const { return board_.spare_memory.load(std::memory_order_relaxed); }
  bool is_open() const { return line_.is_open(); }
  /// Throws a UsageError that names this rank and `subject`.
  [[noreturn]] void misuse(std::string_view subject, std::string_view problem) const;

  Link& link() const { return *link_; }
  Line& line() { return line_; }
  /// Over all that the threads share and change, unless it is atomic. Its holder may send, but never awaits a reply.
  Latch& latch() { return latch_; }
  Threads& threads() { return *threads_; }
  trace::Recorder& recorder() { return threads_->recorder(); }
  Releases& releases() { return releases_; }
  Detour& detour() { return detour_; }

  /// Whether the trace is to show all that orders accesses. Call the first before a release, and the second after an
  /// acquire.
  bool is_exact() const { return threads_->first_recorder().is_exact(); }
  void trace_release(trace::Tie tie, std::uint64_t id = 0, std::uint64_t number = 0) {
    if (!is_exact()) [[likely]]
      return;
    releases_.publish_watched();
    recorder().order(trace::Kind::release, tie, id, number);
  }
  void trace_acquire(trace::Tie tie, std::uint64_t id = 0, std::uint64_t number = 0) {
    if (is_exact()) [[unlikely]]
      recorder().order(trace::Kind::acquire, tie, id, number);
  }

  /// A rank has one attendee for each object. This returns the one that it has, or else adopts `fresh`.
  std::shared_ptr<Attendee> admit(ObjectId, const std::shared_ptr<Attendee>& fresh);
  std::vector<std::shared_ptr<Attendee>> attendees();
  /// For the end of an attendee's destruction.
  void dismiss(ObjectId, const Attendee*);

  /// Tells the server that this rank leaves. All its handles become useless.
  void depart(const message::Depart&);

  std::atomic<int> writable_views = 0;
  std::atomic<bool> expects_guests = false;
  std::atomic<std::uint64_t> traced_fences = 0;  ///< calls of Runtime::release(), in an exact trace
  std::atomic<std::uint64_t> meetings = 0;       ///< the collective calls so far, which are the program's steps

  /// This rank's groups that have made arrays, for a handle that is opened by path. Under the latch.
  std::unordered_map<GroupId, std::weak_ptr<Team>> teams;

  // For the holder of the Turn.
  std::uint64_t stamp = 0;       ///< the logical time of this rank's last collective call
  std::uint64_t step = 0;        ///< as WorkName has it
  std::uint64_t milestones = 0;  ///< the calls so far that made up for lost ranks
  std::set<int> left_out;        ///< the lost ranks that survivors() has
  std::shared_ptr<Vault> vault;  ///< null unless the job keeps its state

 private:
  friend class Turn;

  struct Known {
    const Attendee* address;
    std::weak_ptr<Attendee> attendee;
  };

  std::shared_ptr<const Job> job_;
  Peer self_;
  std::unique_ptr<Link> link_;
  const Board& board_;
  std::uint64_t cache_bytes_;
  Line line_{*link_, self_.rank};
  Latch latch_{*link_};
  const std::shared_ptr<Threads> threads_ = std::make_shared<Threads>();
  Releases releases_{*link_, line_, latch_, board_};
  Detour detour_{latch_, *threads_, link_->scratch()};
  std::unordered_map<ObjectId, Known> attendees_;
  std::atomic<std::uint64_t> dismissals_ = 0;

  // See Turn.
  std::atomic<std::uint64_t> turn_holder_ = 0;
  std::uint32_t ids_ = 0;
};

/// Collective calls take one thread at a time, which holds this. It may take it again.
class Turn {
 public:
  /// Throws UsageError if another thread has it.
  explicit Turn(Session& session) : session_(session) {
    const std::uint64_t thread = session.threads().current().serial;
    std::uint64_t holder = 0;
    is_first_ = session.turn_holder_.compare_exchange_strong(holder, thread, std::memory_order_acquire);
    if (!is_first_ && holder != thread) refuse();
  }
  ~Turn() {
    if (is_first_) session_.turn_holder_.store(0, std::memory_order_release);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ObjectId new_id() const { return static_cast<ObjectId>(session_.self_.rank) << 32 | ++session_.ids_; }
  bool is_first() const { return is_first_; }

 private:
  [[noreturn]] void refuse() const;

  Session& session_;
  bool is_first_;
};

}  // namespace plenum::dsm
