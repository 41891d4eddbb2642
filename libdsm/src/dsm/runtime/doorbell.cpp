#include "dsm/runtime/doorbell.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <ctime>

namespace plenum::dsm {

void Doorbell::wait(detail::FunctionRef<bool()> condition, Clock::time_point deadline) {
  ++sleepers_;
  const std::uint32_t word = word_.fetch_or(armed) | armed;
  if (!condition()) {
    const std::int64_t ns = std::chrono::nanoseconds(deadline.time_since_epoch()).count();
    const timespec until{ns / 1'000'000'000, ns % 1'000'000'000};
    syscall(SYS_futex, &word_, FUTEX_WAIT_BITSET, word, deadline == Clock::time_point::max() ? nullptr : &until,
            nullptr, FUTEX_BITSET_MATCH_ANY);
  }
  --sleepers_;
}

/// Disarming the word first spares later callers the system call. A caller that dies or freezes just after that would
/// leave the sleeper asleep, so under `survive` no one sleeps without a deadline.
void Doorbell::wake() {
  std::uint32_t word = word_.load() | armed;
  if (word_.compare_exchange_strong(word, word + 1) && sleepers_ != 0)
    syscall(SYS_futex, &word_, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace plenum::dsm
