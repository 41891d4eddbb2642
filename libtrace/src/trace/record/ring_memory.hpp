#pragma once

#include <cstddef>
#include <cstdint>

#include "trace/record/ring.hpp"
#include "trace/store/file.hpp"

namespace plenum::trace {

/// A RingSet in an anonymous file, which the node's other processes are handed and which outlives any one of them.
class RingMemory {
 public:
  /// All throw ResourceError.
  RingMemory(std::size_t rings, Calibration calibration, std::int64_t clock_offset_ns, std::uint32_t capacity);
  RingMemory(std::size_t rings, Calibration calibration, std::int64_t clock_offset_ns = 0)
      : RingMemory(rings, calibration, clock_offset_ns, RingSet::capacity_for(rings)) {}
  /// Maps the file() of another.
  explicit RingMemory(Descriptor file);
  RingMemory(const RingMemory&) = delete;
  RingMemory& operator=(const RingMemory&) = delete;
  ~RingMemory();

  RingSet& rings() const { return *static_cast<RingSet*>(memory_); }
  const Descriptor& file() const { return file_; }

 private:
  void map();

  Descriptor file_;
  std::size_t bytes_;
  void* memory_ = nullptr;
};

}  // namespace plenum::trace
