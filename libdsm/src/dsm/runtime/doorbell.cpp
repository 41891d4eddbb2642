#include "dsm/runtime/doorbell.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace plenum::dsm {

void Doorbell::wait(detail::FunctionRef<bool()> condition, Clock::time_point deadline) {
  sleeping_ = 1;
  if (!condition()) {
    const std::int64_t ns = std::chrono::nanoseconds(deadline.time_since_epoch()).count();
    const timespec until{ns / 1'000'000'000, ns % 1'000'000'000};
    syscall(SYS_futex, &sleeping_, FUTEX_WAIT_BITSET, 1, deadline == Clock::time_point::max() ? nullptr : &until,
            nullptr, FUTEX_BITSET_MATCH_ANY);
  }
  sleeping_.store(0, std::memory_order_relaxed);
}

/// Clearing the word first spares later callers the system call. A caller that dies or freezes just after that would
/// leave the sleeper asleep, so under `survive` no one sleeps without a deadline.
void Doorbell::wake() {
  if (sleeping_.exchange(0) != 0) syscall(SYS_futex, &sleeping_, FUTEX_WAKE, 1, nullptr, nullptr, 0);
}

}  // namespace plenum::dsm
