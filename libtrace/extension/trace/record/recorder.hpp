#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/model/catalog.hpp"
#include "trace/model/event.hpp"
#include "trace/model/settings.hpp"
#include "trace/record/core_wait.hpp"
#include "trace/record/counters.hpp"
#include "trace/record/ring_memory.hpp"
#include "trace/record/sites.hpp"
#include "trace/record/trackers.hpp"

namespace plenum::trace {

class ThreadRing;

/// A rank's number for an object, valid on all its recorders. The default stands for "no object".
struct Handle {
  static constexpr std::uint32_t filtered_out = ~std::uint32_t{0};
  std::uint32_t value = 0;
};

/// The columns of an event beyond its kind and object. Kind says what each means.
struct Details {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t span = 0;
  Reach reach = Reach::local;
  std::int32_t peer = no_peer;
};

/// When something that takes time began, and the state to go back to.
struct Started {
  static constexpr std::int64_t untimed = -1;
  std::int64_t time_ns = untimed;
  State previous = State::compute;
};

/// Where one thread (a compute rank or a server) writes its events. Until it is attached every call does nothing, for
/// the price of one branch. No call fails: a full ring stalls the caller until the collector has made room, and
/// events are dropped, and counted, only while the collector shows no sign of life. A recorder that is not
/// attached may be used by many threads at once.
class alignas(64) Recorder {
 public:
  Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// Starts to record into the unused ring `index` of `memory`. `patience` is how long a
  /// silent collector is waited for.
  void attach(const RingMemory& memory, std::size_t index, std::int32_t rank, const Settings& settings,
              std::chrono::nanoseconds patience = std::chrono::seconds(10));
  /// A recorder for the rank's thread number `thread`, which is above 0 and which no living one has. Any thread may ask
  /// the first recorder for one, and it may outlive that. Throws ResourceError.
  std::unique_ptr<Recorder> fork(std::uint32_t thread) const;
  /// Detaches the first recorder and all that came from it. Only a rank that ends `normally` leaves the trace complete.
  void close(bool normally = true);

  bool attached() const { return attached_.load(std::memory_order_relaxed); }
  /// Whether the rank has never had another recorder.
  bool alone() const { return alone_.load(std::memory_order_relaxed); }
  /// Whether to bother working out an event's columns.
  bool wants(Kind kind) const { return contains(wanted(), kind); }

  /// False if no such event will be recorded, even after resume(). The caller may then skip the call for good.
  bool may_want(Kind kind, Handle object) const {
    return contains(chosen(), kind) && object.value != Handle::filtered_out;
  }

  /// Describes an object, once per rank. A server that knows only `type` and `id` may give just those.
  Handle define(const ObjectInfo& object);
  /// The handle of something that is known by its path alone, defined unless it was used lately.
  Handle named(ObjectType type, std::string_view path, std::string_view group = {});
  Handle region(std::string_view name) {
    return contains(chosen(), Kind::region) ? named(ObjectType::region, name) : Handle{};
  }
  /// Gives up what one of those calls returned. Its number is used again, which lets the manager drop the object too.
  void forget(Handle object);

  /// An access that did not wait. One that continues the previous run costs no clock reading and no slot.
  void access(Kind kind, Handle object, Reach reach, std::uint64_t offset, std::uint64_t bytes, std::uint64_t span,
              std::int32_t peer = no_peer) {
    if (!wants(kind) || object.value == Handle::filtered_out) return;
    const std::uint32_t key = make_key(object.value, kind, reach);
    if (exact_) [[unlikely]]
      return add_exactly(key, site(), offset, bytes, span, peer);
    if (key == open_key_.load(std::memory_order_relaxed) && fold(offset, bytes, span, peer)) return;
    add(key, site(), offset, bytes, span, peer);
  }

  /// This recorder's number for the present call stack.
  [[gnu::always_inline]] std::uint32_t site() { return sites_ ? sites_->here() : Sites::none; }

  /// Whether to call the next two.
  bool is_exact() const { return exact_ && attached(); }
  /// `use` is a Use, perhaps with by_any_thread.
  void touch(Handle object, std::int32_t use, std::uint32_t site, std::uint64_t offset, std::uint64_t span) {
    if (wants(Kind::touch) && object.value != Handle::filtered_out)
      add_exactly(make_key(object.value, Kind::touch, Reach::local), site, offset, 0, span, use);
  }
  /// A release or an acquire. No filter or pause keeps it out, since a gap would look like a race.
  void order(Kind kind, Tie tie, std::uint64_t id, std::uint64_t span = 0, std::uint64_t bytes = 0);

  /// This thread's, or null if none were asked for.
  const Counters* counters();

  /// An event without duration.
  void instant(Kind kind, Handle object, const Details& details = {}) {
    if (wants(kind)) record(Started::untimed, kind, object, details);
  }

  /// Enters a state. Pair it with end() or, to record nothing, leave().
  Started begin(State state) {
    if (!attached()) return {};
    const Started started{wanted() != 0 ? clock_->now() : Started::untimed,
                          ring_->state.load(std::memory_order_relaxed)};
    ring_->state.store(state, std::memory_order_relaxed);
    return started;
  }
  void leave(Started started) {
    if (attached()) ring_->state.store(started.previous, std::memory_order_relaxed);
  }
  /// Leaves the state and records the event, an access included. Returns the time, as now() does.
  std::int64_t end(Started started, Kind kind, Handle object, const Details& details = {}) {
    leave(started);
    return since(started.time_ns, kind, object, details);
  }

  /// For spans that change no state, such as a lock's hold: take now(), and later call since().
  std::int64_t now() const { return wanted() != 0 ? clock_->now() : Started::untimed; }
  std::int64_t since(std::int64_t start_ns, Kind kind, Handle object, const Details& details = {}) {
    return wants(kind) ? record(start_ns, kind, object, details) : now();
  }

  /// For a server: the kinds that a late worker should send it.
  KindSet kinds_to_relay(std::int32_t worker) const;
  /// Records an event for the late worker `event.rank`. Its time counts from now, and it has no thread or site.
  void relay(const Event& event, Handle object);

  /// Ends a server's begin(State::serve). Busy time is added up, and recorded about once a millisecond.
  void served(Started started);

  /// The task that the rank's later events belong to, or no_task.
  void set_task(std::int64_t task) {
    if (task_ != nullptr) task_->store(task, std::memory_order_relaxed);
    if (!alone()) return;
    own_task_ = task;
    if (logs_) open_key_.store(no_key, std::memory_order_relaxed);
  }

  /// Both hold for the whole rank.
  void pause() { set_paused(true); }
  void resume() { set_paused(false); }

 private:
  struct Rank;

  static constexpr std::uint32_t no_key = ~std::uint32_t{0};
  static constexpr std::uint32_t longest_run = 1U << 30;

  KindSet wanted() const { return wanted_.load(std::memory_order_relaxed); }
  KindSet chosen() const { return chosen_.load(std::memory_order_relaxed); }

  /// Each ring has the definitions of its own events' objects, so that the collector may read rings in any order.
  bool know(Handle object) {
    if (alone()) [[likely]] {
      return true;
    }
    return (object.value < known_.size() && known_[object.value] != 0) || announce(object);
  }

  /// Reading the clock costs more than all the rest. So while accesses to arrays follow each other within a
  /// microsecond, only one in 16 is dated here, and the collector dates the others.
  std::int64_t stamp(Kind kind) {
    constexpr std::int64_t dense_gap_ns = 1000;
    constexpr unsigned dense_after = 8;
    if (!logs_) return undated;
    const unsigned left = undated_left_.load(std::memory_order_relaxed);
    if (left > 0 && !contains(kinds_of(Kind::load, Kind::store, Kind::wait), kind)) {
      undated_left_.store(left - 1, std::memory_order_relaxed);
      return undated;
    }
    const std::int64_t time = clock_->now();
    dense_stamps_ = time - last_stamp_ns_ < dense_gap_ns ? dense_stamps_ + 1 : 0;
    last_stamp_ns_ = time;
    undated_left_.store(dense_stamps_ >= dense_after ? 15 : 0, std::memory_order_relaxed);
    return time;
  }

  /// The next access gets a slot and a time of its own.
  void end_run() {
    open_key_.store(no_key, std::memory_order_relaxed);
    undated_left_.store(0, std::memory_order_relaxed);
  }

  bool fold(std::uint64_t offset, std::uint64_t bytes, std::uint64_t span, std::int32_t peer) {
    Record& open = *open_;
    const std::uint32_t count = open.count.load(std::memory_order_relaxed);
    if (bytes != open.bytes || count == longest_run) return false;
    if (logs_) {
      if (span != open.span || peer != open.peer) return false;
      if (!alone() && task_->load(std::memory_order_relaxed) != task_of(open.origin)) return false;
      const auto step = static_cast<std::int64_t>(offset - last_offset_);
      if (count == 1) {
        // Any two accesses are some stride apart. Pairing them by chance would only blur their times.
        const bool regular = step == last_step_ || step == 0 || static_cast<std::uint64_t>(step) == span;
        last_step_ = step;
        if (!regular || step != static_cast<std::int32_t>(step)) return false;
        open.stride.store(static_cast<std::int32_t>(step), std::memory_order_relaxed);
      } else if (step != last_step_) {
        return false;
      }
      last_offset_ = offset;
    }
    open.count.store(count + 1, std::memory_order_release);
    return true;
  }

  [[gnu::always_inline]] void add(std::uint32_t key, std::uint32_t site, std::uint64_t offset, std::uint64_t bytes,
                                  std::uint64_t span, std::int32_t peer) {
    if (know({handle_of(key)}) && push(key, stamp(kind_of(key)), 0, offset, bytes, span, peer, site))
      open_key_.store(key, std::memory_order_relaxed);
  }

  bool push(std::uint32_t key, std::int64_t time_ns, std::int64_t duration_ns, std::uint64_t offset,
            std::uint64_t bytes, std::uint64_t span, std::int32_t peer, std::uint32_t site = Sites::none) {
    if (head_ == checkpoint_ && !make_room()) [[unlikely]] {
      return false;
    }
    // All loads come before the stores, which would delay them.
    const std::uint64_t head = head_;
    const std::int64_t task = alone() ? own_task_ : task_->load(std::memory_order_relaxed);
    Ring& ring = *ring_;
    Record& slot = slots_[head & slot_mask_];
    __builtin_prefetch(&slots_[(head + 16) & slot_mask_], 1);
    slot.time_ns = time_ns;
    slot.duration_ns = duration_ns;
    slot.offset = offset;
    slot.bytes = bytes;
    slot.span = span;
    slot.origin = make_origin(task, site);
    slot.key = key;
    slot.peer = peer;
    slot.stride.store(0, std::memory_order_relaxed);
    slot.count.store(1, std::memory_order_relaxed);
    head_ = head + 1;
    ring.head.store(head + 1, std::memory_order_release);
    open_ = &slot;
    last_offset_ = offset;
    return true;
  }

  void join(std::shared_ptr<Rank> rank, Ring& ring, std::uint32_t capacity);
  std::int64_t longest_core_wait_ns() const;
  void set_paused(bool paused);
  bool announce(Handle object);
  bool write_definition(std::uint32_t number, const std::vector<std::byte>& encoded);
  void end_all_runs();
  void add_exactly(std::uint32_t key, std::uint32_t site, std::uint64_t offset, std::uint64_t bytes, std::uint64_t span,
                   std::int32_t peer);
  void note_thread_order();
  void forget_names(const std::map<std::string, Handle, std::less<>>& names);
  std::int64_t record(std::int64_t start_ns, Kind kind, Handle object, const Details& details);
  void mark(Kind kind, std::int64_t duration_ns);
  static bool is_counted(Handle object) { return object.value > 0 && object.value < max_handle; }
  bool make_room();
  bool wait_for_collector();
  std::uint64_t free_slots() const;

  // Other threads write these seven too.
  std::atomic<KindSet> wanted_ = 0;
  std::atomic<KindSet> chosen_ = 0;  // wanted_, when not paused
  std::atomic<std::uint32_t> open_key_ = no_key;
  std::atomic<unsigned> undated_left_ = 0;
  std::atomic<bool> attached_ = false;
  // While the rank has had no other recorder, the ring has every definition, and own_task_ is the rank's task.
  mutable std::atomic<bool> alone_ = false;
  std::vector<std::uint8_t> known_;  // by handle: whether the ring has its definition

  bool logs_ = false;
  bool exact_ = false;
  std::unique_ptr<Sites> sites_;  // of a compute rank that logs
  Record* open_ = nullptr;
  std::uint64_t last_offset_ = 0;
  std::int64_t last_step_ = 0;
  std::int64_t last_stamp_ns_ = 0;
  unsigned dense_stamps_ = 0;
  std::int64_t own_task_ = no_task;
  std::atomic<std::int64_t>* task_ = nullptr;
  std::uint64_t head_ = 0;
  std::uint64_t checkpoint_ = 0;  // the head at which to look at the collector's progress again
  std::uint64_t slot_mask_ = 0;
  Record* slots_ = nullptr;
  Ring* ring_ = nullptr;
  const RunClock* clock_ = nullptr;

  RingSet* rings_ = nullptr;
  std::shared_ptr<Rank> rank_;
  std::uint32_t thread_ = 0;
  std::optional<CoreWait> core_wait_;
  std::optional<Counters> counters_;
  decltype(&plenum_threads_news) thread_news_ = nullptr;
  std::unique_ptr<ThreadOrder> told_order_;  // what the ring has of the news
  std::unique_ptr<ThreadRing> thread_ring_;  // unless it is the first
  std::map<ObjectType, std::map<std::string, Handle, std::less<>>> names_;
  std::vector<std::uint64_t>
      stock_;  // by handle in names_: uses that it holds, to hand out and take back without a lock
  std::int64_t busy_ns_ = 0;
  std::int64_t busy_recorded_at_ = 0;
  std::uint64_t dead_heartbeat_ = ~std::uint64_t{0};  // the collector was given up on at this beat
};

}  // namespace plenum::trace
