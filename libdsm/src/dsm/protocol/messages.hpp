#pragma once

// Everything that ranks and servers say to each other. Messages between two peers keep their order.

#include "base/wire.hpp"
#include "dsm/array/descriptor.hpp"
#include "dsm/array/geometry.hpp"
#include "dsm/array/word_op.hpp"
#include "dsm/common/job.hpp"
#include "dsm/service/service.hpp"

#include <plenum/detail/core.hpp>

#include <string>
#include <tuple>
#include <vector>

namespace plenum::detail {
constexpr LockMode last_of(LockMode /*tag*/) { return LockMode::exclusive; }
}  // namespace plenum::detail

namespace plenum::dsm::message {

// Ordering.

/// Answered by Done once the server has read all that came before or, with `fence`, once that is visible everywhere.
struct Sync {
  bool fence;
  auto fields() { return std::tie(fence); }
};
struct Done {};
/// Acknowledges the oldest Write, Drop or Refer.
struct WriteAck {};
/// Acknowledges the Invalidate, Push, FaceNews or Free with this ticket.
struct InvalidateAck {
  std::uint64_t ticket;
};

/// Asks for the acknowledgements that wait to ride along with another message.
struct Hurry {};

// Objects and names.

/// A member takes its first handle. Answered by Attached.
struct Attach {
  Descriptor object;
  int group_rank;
  Bytes initial;
  auto fields() { return std::tie(object, group_rank, initial); }
};
struct Attached {
  std::uint64_t offset;
  std::string error;
  auto fields() { return std::tie(offset, error); }
};
/// Every member has attached, so outsiders may find the object.
struct Publish {
  ObjectId object;
};
/// The creation has failed on every member, so the object goes, whatever handles are counted.
struct Cancel {
  ObjectId object;
};
struct Detach {
  ObjectId object;
};
/// A domain returns `weight` of the references that the link server counts.
struct Drop {
  static constexpr std::uint64_t all = ~std::uint64_t{0};
  ObjectId object;
  std::uint64_t weight;
};
struct Free {
  ObjectId object;
  std::uint64_t ticket = 0;
};
/// Tells a group's link server that paths which begin with `prefix` may be known to `domain`.
struct Refer {
  int link;
  std::string prefix;
  int domain;
  auto fields() { return std::tie(link, prefix, domain); }
};
struct Lookup {
  /// Names are for people. A longer one is most likely data passed by mistake.
  static constexpr std::size_t longest_path = 65536;
  int domain;
  std::string path;
  auto fields() { return std::tie(domain, path); }
  void check() const { require(path.size() <= longest_path, "a path is too long"); }
};
/// If `object.id` is set, the rank now holds a handle. Its own server fills in `offset` and `group_rank`.
struct Found {
  Peer asker{};
  Descriptor object{};
  bool being_created = false;
  std::vector<int> referrals{};
  std::uint64_t offset = 0;
  int group_rank = -1;
  auto fields() { return std::tie(asker, object, being_created, referrals, offset, group_rank); }
};

// Arrays.

/// Writes (ops.hpp) to blocks of one home. The rank's server passes them on.
struct Write {
  ObjectId object;
  int home;
  Bytes ops;
  auto fields() { return std::tie(object, home, ops); }
};
/// A rank has written these home blocks in place. With `push`, their readers are likely to want them again.
struct Dirty {
  ObjectId object;
  bool push;
  std::vector<BlockSpan> blocks;
  auto fields() { return std::tie(object, push, blocks); }
};
/// A rank wants copies. All but a prefetch are answered by Done. It may store into those for `update`.
struct Open {
  enum Purpose : std::uint8_t { read, update, prefetch };
  friend constexpr Purpose last_of(Purpose /*tag*/) { return prefetch; }
  ObjectId object;
  Purpose purpose;
  std::vector<BlockSpan> blocks;
  auto fields() { return std::tie(object, purpose, blocks); }
};
/// Sends home what has been stored into copies that are open for update. With `closes`, the rank stores no more.
struct WriteBack {
  ObjectId object;
  bool closes;
  std::vector<BlockSpan> blocks;
  auto fields() { return std::tie(object, closes, blocks); }
};
/// Asks the home for blocks or, as Borrow, a relay.
template <bool relayed>
struct Request {
  ObjectId object;
  std::vector<BlockSpan> blocks;
  auto fields() { return std::tie(object, blocks); }
};
using Fetch = Request<false>;
using Borrow = Request<true>;
/// Larger requests go straight to the home: they are seldom for the same blocks, and each hop would copy them.
inline constexpr std::uint64_t most_borrowed_bytes = std::uint64_t{64} << 10;
/// The blocks' contents, each in row-major order.
struct Data {
  ObjectId object;
  std::vector<BlockSpan> blocks;
  Bytes bytes{};
  auto fields() { return std::tie(object, blocks, bytes); }
};
struct Invalidate {
  ObjectId object;
  int writer;
  std::vector<BlockSpan> blocks;
  std::uint64_t ticket = 0;
  auto fields() { return std::tie(object, writer, blocks, ticket); }
};
/// An Invalidate that brings the new contents.
struct Push {
  ObjectId object;
  std::vector<BlockSpan> blocks;
  std::uint64_t ticket = 0;
  Bytes bytes{};
  auto fields() { return std::tie(object, blocks, ticket, bytes); }
};
/// The sender has declined a Push, and keeps no copy of these.
struct Unshare {
  ObjectId object;
  std::vector<BlockSpan> blocks;
  auto fields() { return std::tie(object, blocks); }
};
/// Reads at the home, and leaves no copy. `items` has Slabs, Runs or, for a Gather, the offsets of elements.
template <class Item>
struct ExactRead {
  /// A rank asks for no more once the items and their values take this much.
  static constexpr std::uint64_t batch_bytes = std::uint64_t{2} << 20;
  ObjectId object;
  int home;
  Bytes items;
  auto fields() { return std::tie(object, home, items); }

  /// Calls visit(item, bytes) with the size of each one's values. Throws Corrupt.
  template <class F>
  void for_each(const Geometry& geometry, F visit) const {
    std::uint64_t total = 0;
    for (Bytes rest = items; !rest.empty();) {
      Item item{};
      unpack(rest, item);
      std::uint64_t bytes = geometry.element_bytes();
      if constexpr (std::is_same_v<Item, Slab>) {
        bytes = geometry.checked_bytes(item);
      } else if constexpr (std::is_same_v<Item, Run>) {
        geometry.check(item);
        bytes *= item.count;
      } else {
        geometry.check(Run{item, 1});
      }
      require((total += bytes) <= 2 * batch_bytes + geometry.element_bytes(), "a read asks for too much at once");
      visit(item, bytes);
    }
  }
};
using Read = ExactRead<Slab>;
using ReadRuns = ExactRead<Run>;
using Gather = ExactRead<std::uint64_t>;
/// The values of the next whole items. The answer to a long Read comes in pieces, and only the last is a ReadReply.
template <bool last>
struct ReadValues {
  /// The reader stores one piece while the home copies the next. Open MPI sends up to 64 KiB over TCP without first
  /// asking the receiver.
  static constexpr std::uint64_t piece_bytes = std::uint64_t{60} << 10;
  Bytes bytes;
  auto fields() { return std::tie(bytes); }
};
using ReadPiece = ReadValues<false>;
using ReadReply = ReadValues<true>;

/// A rank wants a face filled, or with `face` 0 a new one. Its server passes this on, and answers with Watching.
struct Watch {
  static constexpr std::uint64_t most_bytes = std::uint64_t{8} << 20;
  ObjectId object;
  std::uint64_t face;
  int home;
  Slab slab;
  auto fields() { return std::tie(object, face, home, slab); }
};
/// `face` is 0 if the domain has no room for it.
struct Watching {
  std::uint64_t face, offset, bytes;
};
/// From the home: the answer to a Watch, new values at a barrier, or word that the face is stale and no longer watched.
struct FaceNews {
  enum Kind : std::uint8_t { answer, push, stale };
  friend constexpr Kind last_of(Kind /*tag*/) { return stale; }
  ObjectId object;
  std::uint64_t face;
  Kind kind;
  Peer asker{};
  std::uint64_t ticket = 0;
  Bytes bytes{};
  auto fields() { return std::tie(object, face, kind, asker, ticket, bytes); }
};
/// A rank drops a face, or a server wants no more news of one.
struct Unwatch {
  ObjectId object;
  std::uint64_t face;
};

struct Atomic {
  ObjectId object;
  int home;
  std::uint64_t offset;
  AtomicOp op;
  auto fields() { return std::tie(object, home, offset, op); }
};
struct AtomicReply {
  std::uint64_t old;
};

// Windows: arrays of bytes that are never copied. They take a Write and the exact reads too.

/// Sums, by ops that count in bytes. It travels and is acknowledged as a Write is.
struct AddAs {
  ObjectId object;
  int home;
  std::uint8_t bytes_each;
  bool is_real;
  Bytes ops;
  auto fields() { return std::tie(object, home, bytes_each, is_real, ops); }

  /// Throws Corrupt.
  detail::Type type() const {
    require(bytes_each == 4 || bytes_each == 8, "a window cannot hold such numbers");
    if (is_real) return bytes_each == 4 ? detail::type_of<float>() : detail::type_of<double>();
    return bytes_each == 4 ? detail::type_of<std::int32_t>() : detail::type_of<std::int64_t>();
  }
};
/// Answered by AtomicReply.
struct WordAtomic {
  ObjectId object;
  int home;
  WordOp op;
  auto fields() { return std::tie(object, home, op); }
};

// Variables.

struct VariableOp {
  /// `stall` is a `watch` from a rank that can write nothing until it is answered.
  enum Kind : std::uint8_t { load, watch, stall, store, add, replace };
  friend constexpr Kind last_of(Kind /*tag*/) { return replace; }
  ObjectId object;
  int home;
  Kind kind;
  bool member;
  std::uint64_t version;
  Bytes value;
  auto fields() { return std::tie(object, home, kind, member, version, value); }
  bool writes() const { return kind >= store; }
  /// Throws Corrupt.
  void check_against(const detail::Type& type) const {
    require(!writes() || type.size == 0 || value.size() == type.size, "a value does not fit its variable");
    require(kind != add || (type.size > 0 && type.size <= sizeof(std::uint64_t)), "a variable cannot be added to");
  }
};
/// Why a variable will never change: each rank has closed or waits too, or else has been lost or has failed.
enum class DeadEnd : std::uint8_t { none, no_writer, after_loss };
constexpr DeadEnd last_of(DeadEnd /*tag*/) { return DeadEnd::after_loss; }
/// The value that was read or, after an add, the old one.
struct VariableReply {
  ObjectId object;
  Peer asker;
  VariableOp::Kind kind;
  bool member, replaced;
  std::uint64_t version;
  Bytes value;
  DeadEnd dead_end = DeadEnd::none;
  auto fields() { return std::tie(object, asker, kind, member, replaced, version, value, dead_end); }
};
struct VariableInvalidate {
  ObjectId object;
};
struct VariableAck {
  ObjectId object;
};
/// A member has written a direct variable that the server watches.
struct VariableChanged {
  ObjectId object;
};
/// Tells domain 0 which ranks have long been stalled at the sender. `epoch` changes whenever they do.
struct Stalled {
  std::uint64_t epoch;
  std::vector<int> ranks;
  auto fields() { return std::tie(epoch, ranks); }
};
/// Asks whether a server is without guests and, unless `epoch` is 0, still at that epoch.
struct Recount {
  std::uint64_t epoch;
};
struct Recounted {
  bool holds;
  auto fields() { return std::tie(holds); }
};
/// The stalls that began by `epoch` can never end.
struct Hopeless {
  std::uint64_t epoch;
  DeadEnd why;
  auto fields() { return std::tie(epoch, why); }
};

// Mutexes. A domain's ranks may lock while it has the token, which moves along a tree of the group's domains.

/// From a rank, from a child that wants the token, or from the parent that wants it back. If `attempt` is not 0, the
/// sender would rather be refused than wait for a holder.
struct Lock {
  ObjectId object;
  detail::LockMode mode;
  std::uint64_t attempt;
  auto fields() { return std::tie(object, mode, attempt); }
};
struct Locked {
  enum Outcome : std::uint8_t { granted, busy, owner_lost };
  friend constexpr Outcome last_of(Outcome /*tag*/) { return owner_lost; }
  Outcome outcome;
  int lost_rank;
  auto fields() { return std::tie(outcome, lost_rank); }
};
struct Unlocked {
  ObjectId object;
};
/// `lost_rank` is a rank that left while it held the mutex, if no locker has been told yet, or else -1.
struct TokenGrant {
  ObjectId object;
  detail::LockMode mode;
  int lost_rank;
  auto fields() { return std::tie(object, mode, lost_rank); }
};
struct TokenReturn {
  ObjectId object;
  detail::LockMode kept;
  int lost_rank, lost_reader;
  auto fields() { return std::tie(object, kept, lost_rank, lost_reader); }
};
struct TokenRefusal {
  ObjectId object;
  std::uint64_t attempt;
};

// Groups.

/// Answered by Attached, with the meeting slots of a one-domain group.
struct Join {
  GroupId group;
  std::vector<int> members;
  auto fields() { return std::tie(group, members); }
};
/// A rank has dropped its last handle to the group, perhaps because an exception is unwinding.
struct Quit {
  GroupId group;
  Departure how;
  auto fields() { return std::tie(group, how); }
};

/// What some of a group's members brought to one collective call.
struct Tally {
  struct Call {
    int rank;
    std::string text;
    auto fields() { return std::tie(rank, text); }
  };
  struct Absence {
    int rank;
    Departure how;
    auto fields() { return std::tie(rank, how); }
  };

  std::uint64_t stamp = 0;
  std::vector<Call> calls{};  ///< empty if no member is left, and two if they disagree
  std::vector<Absence> absences{};
  std::vector<std::byte> values{};  ///< a packed rank and Bytes for each member that brought a value
  auto fields() { return std::tie(stamp, calls, absences, values); }
};
/// From a rank, or from a domain for its part of the tree. A root's goes to the other root.
struct Arrive {
  GroupId group;
  std::uint64_t round;
  Tally tally;
  auto fields() { return std::tie(group, round, tally); }
};
struct Proceed {
  GroupId group;
  Tally tally;
  auto fields() { return std::tie(group, tally); }
};

// The job.

/// A rank has come through one of a group's collective calls that do the work of lost members. `count` is how many of
/// them it has now behind it.
struct Milestone {
  GroupId group;
  std::uint64_t count;
};
/// A rank goes on in a group from which it knows these lost ranks to be missing.
struct Regrouped {
  std::vector<int> lost;
  auto fields() { return std::tie(lost); }
};
/// A rank tells its server, which tells all others. `status` is the exit status that a failure calls for, and
/// `consequence` marks a failure that only followed from another.
struct Depart {
  int rank = 0;
  Departure how = Departure::closed;
  int status = 0;
  bool consequence = false;
  std::string reason{};
  bool exits = false;                 ///< without MPI_Finalize, in which the others would then wait for ever
  std::vector<Milestone> progress{};  ///< how far a lost rank had come in each of its groups
  auto fields() { return std::tie(rank, how, status, consequence, reason, exits, progress); }
};
struct Expel {
  int rank;
  std::string reason;
  auto fields() { return std::tie(rank, reason); }
};
struct Heartbeat {};
/// A server is lost, so the job ends at once.
struct Abandon {
  std::string reason;
  auto fields() { return std::tie(reason); }
};
/// The sender's last message, with the lost ranks that its own ranks have made up for.
struct Goodbye {
  std::vector<int> made_up_for;
  auto fields() { return std::tie(made_up_for); }
};
struct ForService {
  ServiceId service;
  Bytes bytes;
  auto fields() { return std::tie(service, bytes); }
};

/// When the messages that follow were sent, on the trace's clock. It goes no further than the event loop.
struct ClockStamp {
  std::int64_t time_ns;
};

/// A message's tag is its position here.
using All = std::tuple<Sync, Done, WriteAck, InvalidateAck, Hurry, Attach, Attached, Publish, Cancel, Detach, Drop,
                       Free, Refer, Lookup, Found, Write, Dirty, Open, WriteBack, Fetch, Borrow, Data, Push, Invalidate,
                       Unshare, Read, Gather, ReadPiece, ReadReply, Watch, Watching, FaceNews, Unwatch, Atomic,
                       AtomicReply, VariableOp, VariableReply, VariableInvalidate, VariableAck, VariableChanged,
                       Stalled, Recount, Recounted, Hopeless, Lock, Locked, Unlocked, TokenGrant, TokenReturn,
                       TokenRefusal, Join, Quit, Arrive, Proceed, Milestone, Regrouped, Depart, Expel, Heartbeat,
                       Abandon, Goodbye, ForService, ClockStamp, ReadRuns, AddAs, WordAtomic>;

}  // namespace plenum::dsm::message
