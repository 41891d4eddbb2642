#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace plenum::trace {

/// What happened. The numbers are part of the file format. Columns that a kind does not name keep Event's defaults.
enum class Kind : std::uint8_t {
  // Accesses, one per call. `offset` is the byte offset of the first element in the row-major array and `span` the
  // bytes from there to the end of the last, which together give the box (see box_of); for gathers and scatters
  // they bound the elements. `bytes` is what was moved, `duration_ns` the wait for another domain, if any, and `peer`
  // the home domain, if known.
  get,
  gather,
  read,
  load,
  wait,
  put,
  fill,
  accumulate,
  scatter,  // and scatter_accumulate
  atomic,   // fetch_add and compare_exchange
  write,
  update,
  store,
  // Copies of blocks in the recording rank's domain: `offset` is the first block's number, `bytes` the size, and
  // `peer` the home domain (for an invalidation, the writer's domain if known).
  copy_fetch,
  copy_invalidate,
  copy_evict,
  // `bytes` of memory taken or freed for `object` in the recording rank's domain.
  home_alloc,
  home_free,
  copy_alloc,
  copy_free,
  // `offset` is 1 for a shared lock. A wait ends at the grant, and a hold just before the unlock.
  lock_wait,
  lock_hold,
  // `object` is the group, and the duration is the time inside the call. Also allreduce and broadcast.
  barrier,
  // A release or acquire that had to wait for other domains.
  fence,
  // A worker ran tasks [offset, offset + span) of the pool `object`. `bytes` is the number of the pool's run, and
  // `peer` is a set of bits: 1 if the tasks were copies of ones that another worker held, and 2 if they continue the
  // chunk of the worker's previous row.
  chunk,
  // The broker's verdict on tasks [offset, offset + span) of run `bytes` from worker `peer`.
  chunk_committed,
  chunk_superseded,
  chunk_failed,
  chunk_lost,
  // A worker waited for a chunk, or for the run's result.
  pool_wait,
  // `peer` is the worker's rank.
  worker_lost,
  worker_joined,
  // `object` is the region's name.
  region,
  // A server was busy for `duration_ns` in all since its previous row of this kind.
  serve,
  // The rank was seen in a state: `object` is of type `state`, and `offset` is the State.
  sample,
  // The first and last rows of a rank. The last one's duration is the longest that a thread waited for a core in all.
  rank_begin,
  rank_end,
  // An array's home took `bytes` from the domain `peer`, or sent it that many which it does not keep as a copy.
  transfer,
  // One of the program's own MPI calls, which `object` names. `offset` is its MpiRole, and `peer` the other rank.
  mpi_call,
  // The counter `object` rose by `bytes` in one pass through its region.
  counter,
  // The rest come only in `exact` mode, and order.hpp explains them.
  touch,
  release,
  acquire,
  thread_order,
  thread_order_lost,
};
inline constexpr Kind last_kind = Kind::thread_order_lost;
inline constexpr std::size_t kind_count = static_cast<std::size_t>(last_kind) + 1;

enum class MpiRole : std::uint8_t { other, send, receive, collective };

enum class Reach : std::uint8_t { local, intra_group, inter_group };
inline constexpr std::size_t reach_count = 3;

/// What a rank is doing, as `sample` mode sees it.
enum class State : std::uint8_t { compute, task, access, lock, barrier, pool, serve, idle, mpi };
inline constexpr std::size_t state_count = static_cast<std::size_t>(State::mpi) + 1;

enum class Mode : std::uint8_t { events, summary, sample, exact };
constexpr bool logs_events(Mode mode) { return mode == Mode::events || mode == Mode::exact; }

/// A set of kinds, one bit each.
using KindSet = std::uint64_t;
template <class... Kinds>
constexpr KindSet kinds_of(Kinds... kinds) {
  return (KindSet{0} | ... | (KindSet{1} << static_cast<unsigned>(kinds)));
}
constexpr bool contains(KindSet set, Kind kind) { return (set & kinds_of(kind)) != 0; }
inline constexpr KindSet all_kinds = (KindSet{1} << kind_count) - 1;
inline constexpr KindSet read_kinds = kinds_of(Kind::put) - 1;
inline constexpr KindSet access_kinds = kinds_of(Kind::copy_fetch) - 1;
inline constexpr KindSet write_kinds = access_kinds & ~read_kinds;
/// Those whose rows say where the program made the call.
inline constexpr KindSet sited_kinds =
    access_kinds | kinds_of(Kind::lock_wait, Kind::barrier, Kind::fence, Kind::pool_wait, Kind::mpi_call, Kind::touch);

constexpr bool is_access(Kind kind) { return kind <= Kind::store; }
constexpr bool is_read(Kind kind) { return kind <= Kind::wait; }
constexpr bool is_write(Kind kind) { return is_access(kind) && !is_read(kind); }

/// Compute ranks have their rank in the world group; the server of domain d is -1 - d.
constexpr std::int32_t server_rank(std::int32_t domain) { return -1 - domain; }
constexpr bool is_server(std::int32_t rank) { return rank < 0; }

inline constexpr std::int64_t no_task = -1;
inline constexpr std::int32_t no_peer = -1;
inline constexpr std::uint32_t no_object = 0;

/// One row of a trace. It covers [time_ns - duration_ns, time_ns], so times never decrease within a thread even when
/// spans nest. It stands for `count` like events, the i-th at `offset + i * stride`, each of `bytes` bytes.
struct Event {
  std::int64_t time_ns = 0;  // since the run began, on the aligned clock
  std::int64_t duration_ns = 0;
  std::int32_t rank = 0;
  Kind kind = Kind::get;
  std::uint32_t object = no_object;  // index into the table of objects that goes with the row
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t span = 0;
  Reach reach = Reach::local;
  std::uint32_t count = 1;
  std::int32_t stride = 0;
  std::int64_t task = no_task;
  std::int32_t peer = no_peer;
  std::uint32_t thread = 0;        // within the rank; a number is used again once its thread has ended
  std::uint32_t site = no_object;  // the call stack, in the same table as `object`

  bool operator==(const Event&) const = default;
};

/// For a row of kind `chunk`, from its `peer`.
constexpr bool is_duplicate(std::int32_t peer) { return peer > 0 && (peer & 1) != 0; }
constexpr bool continues_chunk(std::int32_t peer) { return peer > 0 && (peer & 2) != 0; }

std::string_view name_of(Kind kind);
std::string_view name_of(Reach reach);
std::string_view name_of(State state);
std::string_view name_of(Mode mode);

}  // namespace plenum::trace
