#include "trace/record/ring.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <new>
#include <string>

#include "base/pid_namespace.hpp"
#include "plenum/error.hpp"

namespace plenum::trace {
namespace {

enum DoorbellState : std::uint32_t { collector_awake, collector_asleep, doorbell_rung };

}  // namespace

bool Ring::server_ended() const {
  const int process = server_process.load();
  if (process == 0) return false;
  if (phase.load() >= RingPhase::closed) return true;
  return kill(process, 0) != 0 && errno == ESRCH && pid_namespace.load() == base::pid_namespace();
}

std::uint32_t RingSet::capacity_for(std::size_t rings) {
  constexpr std::size_t in_all = 1U << 18;
  return static_cast<std::uint32_t>(std::bit_floor(std::clamp<std::size_t>(in_all / rings, 1U << 9, 1U << 15)));
}

std::size_t RingSet::bytes_for(std::size_t rings, std::uint32_t capacity) {
  return sizeof(RingSet) + rings * (sizeof(Ring) + capacity * sizeof(Record));
}

RingSet& RingSet::create(void* memory, std::size_t rings, Calibration calibration, std::int64_t clock_offset_ns,
                         std::uint32_t capacity) {
  auto* set = new (memory) RingSet(rings, capacity, calibration, clock_offset_ns);
  for (std::size_t i = 0; i < rings; ++i) new (&set->ring(i)) Ring;
  return *set;
}

Ring& RingSet::ring(std::size_t index) {
  return *reinterpret_cast<Ring*>(reinterpret_cast<std::byte*>(this) + bytes_for(index, capacity_));
}

std::size_t RingSet::ended_servers() {
  std::size_t ended = 0;
  for (std::size_t i = 0; i < rings_; ++i) ended += ring(i).server_ended() ? 1 : 0;
  return ended;
}

std::size_t RingSet::take_lease() {
  for (std::size_t number = 0; number < most_leases; ++number) {
    Lease lease = leases_[number].load();
    if (lease.phase != Lease::free || !leases_[number].compare_exchange_strong(lease, lease.in(Lease::changing)))
      continue;
    std::size_t used = leases_used_.load();
    while (used <= number && !leases_used_.compare_exchange_weak(used, number + 1)) {
    }
    return number;
  }
  throw ResourceError("cannot trace another thread: one manager traces at most " + std::to_string(most_leases) +
                      " threads at a time; use fewer threads, or more tracers");
}

void RingSet::wake_collector() {
  if (doorbell_.exchange(doorbell_rung) == collector_asleep) futex_wake(doorbell_);
}

void RingSet::sleep_collector(std::chrono::nanoseconds at_most) {
  if (doorbell_.exchange(collector_asleep) != doorbell_rung) futex_wait(doorbell_, collector_asleep, at_most);
  doorbell_.exchange(collector_awake);
}

void futex_wait(std::atomic<std::uint32_t>& word, std::uint32_t expected, std::chrono::nanoseconds at_most) {
  if (at_most.count() <= 0) return;
  const auto seconds = std::chrono::floor<std::chrono::seconds>(at_most);
  const timespec timeout{seconds.count(), (at_most - seconds).count()};
  syscall(SYS_futex, &word, FUTEX_WAIT, expected, &timeout, nullptr, 0);
}

void futex_wake(std::atomic<std::uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE, 1, nullptr, nullptr, 0); }

}  // namespace plenum::trace
