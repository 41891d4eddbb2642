#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "trace/record/ring_memory.hpp"

namespace plenum::trace {

/// A further thread's hold on a ring. It goes on where its predecessor ended unless the collector has read all of that,
/// so the rows of one thread number stay in order.
class ThreadRing {
 public:
  /// Throws ResourceError.
  ThreadRing(RingMemory memory, std::size_t first_ring, std::uint32_t thread);
  ThreadRing(const ThreadRing&) = delete;
  ThreadRing& operator=(const ThreadRing&) = delete;
  ~ThreadRing();

  Ring& ring() const { return *static_cast<Ring*>(mapping_->address()); }

 private:
  bool take_over(Lease wanted);
  void set_phase(Lease::Phase phase);

  RingMemory memory_;
  int process_;
  std::size_t lease_ = 0;
  std::unique_ptr<RingMapping> mapping_;
};

}  // namespace plenum::trace
