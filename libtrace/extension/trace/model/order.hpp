#pragma once

// What `exact` mode adds to a trace: the elements that a call's own row does not give, and all that orders accesses.
// The numbers are part of the file format.

#include <cstdint>

namespace plenum::trace {

/// The `peer` of a row of kind `touch`, whose elements are the `span` bytes from `offset`, unless it says otherwise.
enum class Use : std::uint8_t {
  gather,
  scatter,
  scatter_accumulate,
  view_load,     // a read view was in use; `offset` and `span` give its box
  view_store,    // the program changed these elements through a writable view
  stray_store,   // or through a read view
  unseen_loads,  // a read view with this box may have been in use
};
/// Added to a Use if any of the rank's threads may have been the user.
inline constexpr std::int32_t by_any_thread = 16;

/// The `peer` of a `release`, whose time is before it takes effect, or of an `acquire`, whose time is after.
/// `offset` names what the two have in common.
enum class Tie : std::uint8_t {
  object,       // a variable, or a mutex that is held alone
  shared_lock,  // a mutex that is shared
  meeting,      // collective call number `span` of a group
  run,          // the beginning and the end of run number `span` of a group's pools
  results,      // a sink gets results of the rank's current run
  fence,        // Runtime::release() and acquire(). The rest carry only what lies between those two.
  atomic,       // on an array. The call's own row stands for the acquire.
  message,      // of MPI. A receive overtook `span` others with its source and tag, and `bytes` with wildcards.
  collective,   // of MPI, with `span` ranks that release and `bytes` that acquire
};

// A row of kind `thread_order` comes from the thread that the threads' tracker calls `offset`. Without a `peer`, that
// thread begins its epoch `span`. With one, it has come to be ordered after the epoch `span` of the thread `peer`.
// A row of kind `thread_order_lost` says that the program has means to order threads which the tracker cannot see.
// Its `object` is the call that shows it.

}  // namespace plenum::trace
