#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>

#include "trace/record/ring.hpp"
#include "trace/store/file.hpp"

namespace plenum::trace {

/// A RingSet in an anonymous file, which the node's other processes open and which outlives any one of them.
class RingMemory {
 public:
  struct Address {
    pid_t process = 0;
    int file = -1;
    std::size_t bytes = 0;
  };

  /// All throw ResourceError.
  RingMemory(std::size_t rings, Calibration calibration, std::int64_t clock_offset_ns, std::uint32_t capacity);
  RingMemory(std::size_t rings, Calibration calibration, std::int64_t clock_offset_ns = 0)
      : RingMemory(rings, calibration, clock_offset_ns, RingSet::capacity_for(rings)) {}
  explicit RingMemory(const Address& address);
  RingMemory(const RingMemory&) = delete;
  RingMemory& operator=(const RingMemory&) = delete;
  ~RingMemory();

  RingSet& rings() const { return *static_cast<RingSet*>(memory_); }
  Address address() const;

 private:
  void map();

  Descriptor file_;
  std::size_t bytes_;
  void* memory_ = nullptr;
};

}  // namespace plenum::trace
