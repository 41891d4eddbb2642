#pragma once

#include "dsm/array/ops.hpp"

#include <cstdint>

namespace plenum::dsm {

/// Where a rank's array writes go in place of memory, between Port::divert() and Port::restore(). The rank reads them
/// back, and no one else sees them until the service has its server apply them.
class Diversion {
 public:
  /// What the writes so far do to an element.
  enum class Effect : std::uint8_t { none, replace, add, other };

  /// `what` names, in errors, the thing whose writes are diverted.
  explicit Diversion(const char* what) : name(what) {}

  virtual void write(ObjectId, const detail::Type&, int home, const WriteOp&, const std::byte* values) = 0;
  /// Applies the writes so far to values that were read from the array.
  virtual void overlay(ObjectId, Run, std::byte* values) = 0;
  virtual Effect effect_on(ObjectId, std::uint64_t offset) = 0;

  const char* const name;
  /// Writes are read back only until this changes. The rank sets it in divert(), and then it may only grow.
  std::uint64_t epoch = 0;
  /// An atomic has changed memory at once, and other domains may not see that until Port::release().
  bool bypassed = false;

 protected:
  ~Diversion() = default;
};

}  // namespace plenum::dsm
