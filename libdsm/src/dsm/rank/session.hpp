#pragma once

#include "dsm/protocol/envelope.hpp"
#include "dsm/rank/link.hpp"
#include "dsm/rank/roster.hpp"
#include "dsm/service/diversion.hpp"
#include "trace/record/recorder.hpp"

#include <deque>
#include <memory>
#include <unordered_map>

namespace plenum::dsm {

class ArrayClient;
class ObjectClient;

/// An open view that is not simply the array's only memory, and so has a part in each release and acquire.
class LiveView {
 public:
  /// Passes on what has been stored through it. It does not throw.
  virtual void publish() = 0;
  /// Shows what others have published.
  virtual void refresh() = 0;

 protected:
  ~LiveView() = default;
};

/// One compute rank's conversation with its server. It has at most one request open at a time.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(std::shared_ptr<const Job>, int rank, std::unique_ptr<Link>, std::uint64_t cache_bytes);

  const Job& job() const { return *job_; }
  Peer self() const { return self_; }
  const Seat& seat() const { return job_->seats[self_.rank]; }
  Link& link() const { return *link_; }
  const Board& board() const { return board_; }
  std::uint64_t cache_bytes() const { return cache_limit(cache_bytes_, spare_memory()); }
  std::uint64_t spare_memory() const { return board_.spare_memory.load(std::memory_order_relaxed); }
  bool is_open() const { return open_; }
  ObjectId new_id() { return static_cast<ObjectId>(self_.rank) << 32 | ++ids_; }

  /// Throws a UsageError that names this rank and `subject`.
  [[noreturn]] void misuse(std::string_view subject, std::string_view problem) const;

  /// Queues a message, which goes with the next flush, call or send.
  template <class M>
  void post(const M& message) {
    seal(out_, message);
    unread_ = true;
  }
  void flush();
  template <class M>
  void send(const M& message) {
    post(message);
    flush();
  }
  /// Sends a message that no release need wait for.
  template <class M>
  void notify(const M& message) {
    seal(out_, message);
    flush();
  }
  /// The next reply, whose Bytes last until the next one. Throws RankLost if the job is doomed.
  template <class Reply>
  Reply await() {
    return unseal<Reply>(*await(tag_of<Reply>(), board_.doomed));
  }
  template <class Reply, class M>
  Reply call(const M& message) {
    post(message);
    return await<Reply>();
  }
  /// Like Link::wait, but throws RankLost if the job is doomed.
  bool wait(Condition, Clock::time_point deadline = Clock::time_point::max());
  void check_doom() const {
    if (board_.doomed) [[unlikely]]
      throw_doom();
  }

  /// Returns once the server has dealt with all that was posted. It does not throw.
  void sync();
  /// Posts the writes since the last release. `meeting` says that others are about to read them.
  void publish(bool meeting = false) {
    views.for_each([](LiveView& view) { view.publish(); });
    if (!unpublished.empty()) publish_arrays(meeting);
  }
  /// The release has invalidated every stale copy already, but open views read theirs without asking.
  void acquire() const {
    views.for_each([](LiveView& view) { view.refresh(); });
  }
  /// Enough for an acquire in this domain. The server keeps the writes ahead of any synchronisation that leaves it.
  void release_locally(bool meeting = false) {
    publish(meeting);
    if (unread_) sync();
  }
  /// Returns once all that this rank has written or acquired is visible everywhere.
  void release_globally();
  void count_writes(std::size_t bytes) { unpaced_bytes_ += bytes; }
  /// Waits for the posted writes if there are many, so that buffers stay small when a home is slow.
  void pace() {
    if (unpaced_bytes_ >= most_unpaced_bytes) [[unlikely]]
      fence();
  }

  std::optional<Buffer> service_message(ServiceId, std::optional<Clock::time_point> deadline);
  std::shared_ptr<void>& client_state(ServiceId id) { return client_states_[static_cast<std::size_t>(id)]; }

  Diversion* diversion() const { return diversion_; }
  void divert(Diversion&);
  void restore();
  bool locked_since_diverted() const { return locks_held > locks_before_diversion_; }

  /// Tells the server that this rank leaves. All its handles become useless.
  void depart(const message::Depart&);

  // Kept up by the handles.
  Roster<ArrayClient> unpublished, with_write_windows;
  std::unordered_map<ObjectId, ObjectClient*> objects;
  Roster<LiveView> views;
  trace::Recorder recorder;
  int writable_views = 0, locks_held = 0;
  bool expects_guests = false;
  std::uint64_t stamp = 0;  ///< the logical time of this rank's last collective call

 private:
  static constexpr std::size_t most_unpaced_bytes = std::size_t{4} << 20;

  void fence();
  std::optional<Envelope> await(std::uint8_t tag, const std::atomic<bool>& give_up);
  std::optional<Envelope> next_reply();
  void publish_arrays(bool meeting);
  [[noreturn]] void throw_doom() const;

  std::shared_ptr<const Job> job_;
  Peer self_;
  std::unique_ptr<Link> link_;
  Board& board_;
  std::uint64_t cache_bytes_;
  bool open_ = true;
  Diversion* diversion_ = nullptr;
  std::uint64_t last_epoch_ = 0;
  bool unread_ = false;  // something was posted since the last reply
  int locks_before_diversion_ = 0;
  std::uint32_t ids_ = 0;
  std::size_t unpaced_bytes_ = 0;
  Buffer out_;
  Inbox in_;
  std::array<std::deque<Buffer>, service_count> service_inboxes_;
  std::array<std::shared_ptr<void>, service_count> client_states_;
};

}  // namespace plenum::dsm
