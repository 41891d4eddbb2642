#pragma once

// Two libraries stand between a program and what it calls, and link to nothing of Plenum's. A rank looks for them by
// the names of these functions.

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "trace/model/event.hpp"
#include "trace/model/order.hpp"

namespace plenum::trace {

/// What libplenum_threads knows of one thread. Its epoch ends at its first event after it has synchronised.
struct ThreadOrder {
  static constexpr std::uint32_t most_threads = 128;  // further ones share these numbers
  using Epochs = std::array<std::uint32_t, most_threads>;

  std::uint32_t number = 0, epoch = 0;
  Epochs after{};                // by number: the last epoch of that thread which comes before this one's present, or 0
  const char* unseen = nullptr;  // a function of the program's that points to order which cannot be seen
};

/// Where libplenum_mpi reports a rank's calls. Any thread may call it.
class MpiListener {
 public:
  struct Start {
    std::int64_t time_ns = 0;
    State previous = State::compute;
  };
  struct Call {
    std::string_view name;
    MpiRole role = MpiRole::other;
    std::int32_t peer = no_peer;
    std::uint64_t bytes = 0;
  };

  virtual ~MpiListener() = default;
  virtual Start begin() = 0;
  virtual void end(Start, const Call&) = 0;
  /// As Recorder::order().
  virtual void order(Kind, Tie, std::uint64_t id, std::uint64_t span, std::uint64_t bytes) = 0;
};

struct MpiSubscription {
  std::shared_ptr<MpiListener> listener;
  bool (*is_own_call)();  // whether the thread is passing Plenum's own messages
  int world;              // the Fortran handle of the communicator whose ranks the trace uses
  bool wants_order;
};

}  // namespace plenum::trace

extern "C" {
/// Returns the calling thread's order if a new epoch has begun, or else null.
const plenum::trace::ThreadOrder* plenum_threads_news();
/// Must come before any thread asks for news.
void plenum_threads_start();
/// The newest subscription holds, until it is given again with `begins` false.
void plenum_mpi_subscribe(const plenum::trace::MpiSubscription* subscription, bool begins);
}
