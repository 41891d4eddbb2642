#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>

#include "trace/model/event.hpp"
#include "trace/record/clock.hpp"

namespace plenum::trace {

/// One slot of a ring. The newest slot stays open: its producer may still set `stride` once and raise `count`, so a
/// folded run is in shared memory from its first event on and outlives the rank.
struct alignas(64) Record {
  std::int64_t time_ns;
  std::int64_t duration_ns;
  std::uint64_t offset;
  std::uint64_t bytes;
  std::uint64_t span;
  std::uint64_t origin;
  std::uint32_t key;
  std::int32_t peer;
  std::atomic<std::int32_t> stride;
  std::atomic<std::uint32_t> count;
};
static_assert(sizeof(Record) == 64);

/// An origin packs the task, of which a run has at most 2^48, and the producer's number for the site.
constexpr std::uint64_t make_origin(std::int64_t task, std::uint32_t site) {
  return static_cast<std::uint64_t>(task + 1) << 16 | site;
}
constexpr std::int64_t task_of(std::uint64_t origin) { return static_cast<std::int64_t>(origin >> 16) - 1; }
constexpr std::uint32_t site_of(std::uint64_t origin) { return origin & 0xffff; }

/// The `time_ns` of a record whose producer did not read the clock.
inline constexpr std::int64_t undated = 0;

/// A key packs the producer's number for the object, the kind and the reach.
constexpr std::uint32_t make_key(std::uint32_t handle, Kind kind, Reach reach) {
  return handle << 8 | static_cast<std::uint32_t>(kind) << 2 | static_cast<std::uint32_t>(reach);
}
constexpr std::uint32_t handle_of(std::uint32_t key) { return key >> 8; }
constexpr Kind kind_of(std::uint32_t key) { return static_cast<Kind>(key >> 2 & 63); }
constexpr Reach reach_of(std::uint32_t key) { return static_cast<Reach>(key & 3); }
inline constexpr std::uint32_t max_handle = (1U << 24) - 1;

/// Not events: slots whose bytes before `key` are a piece of an encoded ObjectInfo. `peer` is the piece's length,
/// and `stride` where it starts. Sites are numbered apart from other objects.
inline constexpr Kind definition_piece = static_cast<Kind>(62);
inline constexpr Kind definition_end = static_cast<Kind>(63);
inline constexpr std::size_t definition_piece_bytes = offsetof(Record, key);
/// Nor is this slot, which says that the next one is an event of the late worker `peer`.
inline constexpr Kind relayed = static_cast<Kind>(61);

enum class RingPhase : std::uint8_t { unused, open, closed, failed };

/// A queue of records with one producer and one consumer. The slots follow it in memory. A rank's further threads have
/// rings of their own, but its first ring has the phase, the pause, the losses and the stalls of them all.
struct Ring {
  alignas(64) std::atomic<std::uint64_t> head{0};  // slots published
  std::atomic<std::uint64_t> dropped{0};
  std::atomic<std::int64_t> stalled_ns{0};
  std::atomic<State> state{State::compute};
  std::atomic<RingPhase> phase{RingPhase::unused};
  std::atomic<bool> paused{false};
  std::atomic<int> server_process{0};              // if the producer is a server
  std::atomic<std::uint64_t> pid_namespace{0};     // in which that id holds
  alignas(64) std::atomic<std::uint64_t> tail{0};  // slots that may be reused
  std::atomic<std::uint32_t> producer_waits{0};    // a futex

  /// Whether the producer is a server that has closed or died. A server ends after the ranks of its domain.
  bool server_ended() const;
  Record* slots() { return reinterpret_cast<Record*>(this + 1); }
};

/// Who uses one of the rings for further threads. A thread takes a free ring, or the one that its predecessor with the
/// same number ended. The collector frees an ended ring that it has emptied.
struct alignas(8) Lease {
  enum Phase : std::uint8_t { free, changing, open, ended };

  std::uint16_t first_ring = 0;  // the rank's
  std::uint16_t thread = 0;
  std::uint32_t phase : 2 = free;
  std::uint32_t turn : 30 = 0;  // tells one end from the next

  Lease in(Phase next) const { return {first_ring, thread, next, turn + 1U}; }
};
static_assert(std::atomic<Lease>::is_always_lock_free);

/// The memory that a collector shares with its producers: a clock, a doorbell, and then a ring for each.
class alignas(64) RingSet {
 public:
  static constexpr std::size_t most_leases = std::size_t{1} << 14;

  /// Slots in each of so many rings. A kill of the manager loses what they hold, so all of them together hold no more
  /// than it stores in a few hundredths of a second.
  static std::uint32_t capacity_for(std::size_t rings);

  static std::size_t bytes_for(std::size_t rings, std::uint32_t capacity);
  /// Lays the set out in bytes_for() bytes, aligned to 64. `capacity` is a power of two, at least 8.
  static RingSet& create(void* memory, std::size_t rings, Calibration calibration, std::int64_t clock_offset_ns,
                         std::uint32_t capacity);

  Ring& ring(std::size_t index);
  std::size_t size() const { return rings_; }
  std::uint32_t capacity() const { return capacity_; }
  RunClock& clock() { return clock_; }
  std::size_t ended_servers();

  /// Those that have ever been taken.
  std::span<std::atomic<Lease>> leases() { return {leases_.data(), leases_used_.load()}; }
  /// The number of a free lease, which is now `changing`. Throws ResourceError if there is none.
  std::size_t take_lease();

  /// Ends the collector's current or next sleep.
  void wake_collector();
  void sleep_collector(std::chrono::nanoseconds at_most);

  /// The collector's sign of life, which tells a stalled producer whether waiting can help.
  void beat() { heartbeat_.fetch_add(1, std::memory_order_relaxed); }
  std::uint64_t heartbeat() const { return heartbeat_.load(std::memory_order_relaxed); }

 private:
  RingSet(std::size_t rings, std::uint32_t capacity, Calibration calibration, std::int64_t clock_offset_ns)
      : clock_(calibration, clock_offset_ns), rings_(rings), capacity_(capacity) {}

  RunClock clock_;
  std::size_t rings_;
  std::uint32_t capacity_;
  alignas(64) std::atomic<std::uint32_t> doorbell_{0};
  std::atomic<std::uint64_t> heartbeat_{0};
  std::atomic<std::size_t> leases_used_{0};
  std::array<std::atomic<Lease>, most_leases> leases_{};
};

/// Sleeps while `word` holds `expected`, across processes.
void futex_wait(std::atomic<std::uint32_t>& word, std::uint32_t expected, std::chrono::nanoseconds at_most);
void futex_wake(std::atomic<std::uint32_t>& word);

}  // namespace plenum::trace
