#include "trace/record/thread_ring.hpp"

#include <unistd.h>

#include <new>
#include <utility>

namespace plenum::trace {

ThreadRing::ThreadRing(RingMemory memory, std::size_t first_ring, std::uint32_t thread)
    : memory_(std::move(memory)), process_(getpid()) {
  Lease wanted{static_cast<std::uint16_t>(first_ring), static_cast<std::uint16_t>(thread)};
  const bool fresh = !take_over(wanted);
  if (fresh) lease_ = memory_.rings().take_lease();
  try {
    if (fresh) memory_.provide(lease_);
    mapping_ = memory_.map(lease_);
  } catch (...) {
    set_phase(fresh ? Lease::free : Lease::ended);
    throw;
  }
  if (!fresh) return;
  new (mapping_->address()) Ring;
  std::atomic<Lease>& lease = memory_.rings().leases()[lease_];
  wanted.turn = lease.load().turn;
  lease.store(wanted.in(Lease::open));
}

// A child that calls exit() runs this too, while its parent still records.
ThreadRing::~ThreadRing() {
  if (getpid() == process_) set_phase(Lease::ended);
}

bool ThreadRing::take_over(Lease wanted) {
  const std::span leases = memory_.rings().leases();
  for (lease_ = 0; lease_ < leases.size(); ++lease_) {
    Lease lease = leases[lease_].load();
    if (lease.phase == Lease::ended && lease.first_ring == wanted.first_ring && lease.thread == wanted.thread)
      return leases[lease_].compare_exchange_strong(lease, lease.in(Lease::open));
  }
  return false;
}

void ThreadRing::set_phase(Lease::Phase phase) {
  std::atomic<Lease>& lease = memory_.rings().leases()[lease_];
  lease.store(lease.load().in(phase));
}

}  // namespace plenum::trace
