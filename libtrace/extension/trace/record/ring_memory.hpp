#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/file.hpp"
#include "trace/record/ring.hpp"

namespace plenum::trace {

/// A part of the rings' file, in this process's memory.
class RingMapping {
 public:
  /// Throws ResourceError.
  RingMapping(const Descriptor& file, std::uint64_t offset, std::size_t bytes);
  RingMapping(const RingMapping&) = delete;
  RingMapping& operator=(const RingMapping&) = delete;
  ~RingMapping();

  void* address() const { return address_; }
  /// Gives the pages back to the system, in every process.
  void discard() const;

 private:
  void* address_;
  std::size_t bytes_;
};

/// A RingSet in an anonymous file, which the node's other processes are handed and which outlives any one of them.
/// The file grows by a ring for each lease. Copies share one mapping.
class RingMemory {
 public:
  /// All throw ResourceError.
  RingMemory(std::size_t rings, Calibration calibration, std::int64_t clock_offset_ns, std::uint32_t capacity);
  RingMemory(std::size_t rings, Calibration calibration, std::int64_t clock_offset_ns = 0)
      : RingMemory(rings, calibration, clock_offset_ns, RingSet::capacity_for(rings)) {}
  /// Maps the file() of another.
  explicit RingMemory(Descriptor file);

  RingSet& rings() const { return *static_cast<RingSet*>(mapping_->address()); }
  const Descriptor& file() const { return *file_; }

  /// Slots in the ring of a lease.
  std::uint32_t leased_capacity() const;
  /// Extends the file to hold that ring.
  void provide(std::size_t lease) const;
  std::unique_ptr<RingMapping> map(std::size_t lease) const;

 private:
  std::size_t leased_bytes() const;
  std::uint64_t offset_of(std::size_t lease) const;

  std::shared_ptr<const Descriptor> file_;
  std::shared_ptr<const RingMapping> mapping_;
};

}  // namespace plenum::trace
