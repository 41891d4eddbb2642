#pragma once

#include "dsm/common/unwatched.hpp"
#include "dsm/rank/line/line.hpp"
#include "dsm/rank/session/roster.hpp"
#include "dsm/rank/session/shared_list.hpp"

namespace plenum::dsm {

/// Something with writes that the server has yet to hear of.
class Publisher {
 public:
  /// Posts them, under the rank's latch. Returns whether more may come without its saying so.
  virtual bool publish(bool meeting) = 0;

 protected:
  ~Publisher() = default;
};

/// An open view that is not simply the array's only memory, and so has a part in each release and acquire.
class LiveView {
 public:
  virtual ~LiveView() = default;
  /// Passes on what has been stored through it. It does not throw.
  virtual void publish() = 0;
  /// Shows what others have published.
  virtual void refresh() = 0;
};

/// Releases and acquires. One thread's release publishes the writes of all, since it cannot tell which came before it.
class Releases {
 public:
  Releases(Link& link, Line& line, Latch& latch, const Board& board)
      : line_(line), latch_(latch), board_(board), views_(latch), watched_(latch), watch_(link) {}

  /// Posts the writes since the last release. `meeting` says that others are about to read them.
  void publish(bool meeting = false) {
    publish_watched();
    views_.for_each([](LiveView& view) { view.publish(); });
    if (pending_.load(std::memory_order_acquire)) publish_listed(meeting);
  }
  void publish_watched() const {
    if (const auto lock = hold_watch()) watched_.for_each([](LiveView& view) { view.publish(); });
  }
  /// Enough for an acquire in this domain. The server keeps the writes ahead of any synchronisation that leaves it.
  void release_locally(bool meeting = false) {
    publish(meeting);
    if (line_.has_unread()) line_.sync();
  }
  /// Returns once all that this rank has written or acquired is visible everywhere.
  void release_globally();
  /// The release has invalidated every stale copy already, but open views read theirs without asking.
  void acquire() const {
    note_acquire(&board_);
    const auto lock = hold_watch();
    watched_.for_each([](LiveView& view) { view.publish(); });
    views_.for_each([](LiveView& view) { view.refresh(); });
    watched_.for_each([](LiveView& view) { view.refresh(); });
  }

  /// An entry belongs to this roster, and joins and leaves it under the latch.
  Roster<Publisher>& publishers() { return publishers_; }
  void enlist(Roster<Publisher>::Entry& entry) {
    entry.join();
    pending_.store(true, std::memory_order_relaxed);
  }
  SharedList<LiveView>& views() { return views_; }
  /// Those that stand between the program and other views, in an exact trace.
  SharedList<LiveView>& watched() { return watched_; }
  void start_watching() { is_watching_ = true; }
  /// Hold it to call those, and from before to after anything that changes what other views show. Or else they would
  /// take the change for the program's stores.
  std::unique_lock<Latch> hold_watch() const {
    return is_watching_.load(std::memory_order_relaxed) ? std::unique_lock(watch_) : std::unique_lock<Latch>();
  }

  /// Posted writes are waited for when there are many, so that buffers stay small when a home is slow.
  void count_writes(std::size_t bytes) { unpaced_bytes_.fetch_add(bytes, std::memory_order_relaxed); }
  bool must_pace() const { return unpaced_bytes_.load(std::memory_order_relaxed) >= most_unpaced_bytes; }
  /// Not under the latch.
  void pace() {
    if (must_pace()) fence();
  }

 private:
  static constexpr std::size_t most_unpaced_bytes = std::size_t{4} << 20;

  void publish_listed(bool meeting);
  void fence();

  Line& line_;
  Latch& latch_;
  const Board& board_;
  Roster<Publisher> publishers_;
  std::atomic<bool> pending_ = false;  // cleared only once all is posted, so that no release overtakes another's work
  SharedList<LiveView> views_, watched_;
  mutable Latch watch_;
  std::atomic<bool> is_watching_ = false;
  std::atomic<std::size_t> unpaced_bytes_ = 0;
};

}  // namespace plenum::dsm
