#pragma once

#include "dsm/array/overlay.hpp"
#include "dsm/service/touch.hpp"

#include <cstdint>
#include <string_view>

namespace plenum::dsm {

/// Where a rank's array writes go in place of memory, between Port::divert() and Port::restore(). The rank reads them
/// back, and no one else sees them until the service has its server apply them. Any of its threads may make the
/// virtual calls, one at a time.
class Diversion {
 public:
  /// `what` names, in errors, the thing whose writes are diverted.
  explicit Diversion(const char* what) : name(what) {}

  virtual void write(ObjectId, const detail::Type&, int home, const WriteOp&, const std::byte* values) = 0;
  /// Applies the writes so far to values that were read from the array.
  virtual void overlay(ObjectId, Run, std::byte* values) = 0;
  virtual Effect effect_on(ObjectId, std::uint64_t offset) = 0;
  /// With `wants_touches`, comes before each such change. `group` is the path of the object's.
  virtual void touch(const Touch&, bool is_variable, std::string_view group) = 0;

  /// Writes are read back only within their epoch.
  std::uint64_t epoch() const { return epoch_->load(std::memory_order_relaxed); }
  void next_epoch() { epoch_->store(epoch() + 1, std::memory_order_relaxed); }
  /// For the rank, whose threads look at the epoch without a call: it lends a counter, and takes it back with null.
  void count_in(std::atomic<std::uint64_t>* counter) {
    const std::uint64_t last = epoch();
    epoch_ = counter != nullptr ? counter : &own_epoch_;
    epoch_->store(std::max(last, epoch()), std::memory_order_relaxed);
  }

  const char* const name;
  bool wants_touches = false;
  /// An atomic has changed memory at once, and other domains may not see that until Port::release().
  bool bypassed = false;
  /// Why the writes of this epoch are wrong and must be dropped, where the call that found it out could not throw.
  std::atomic<const char*> objection = nullptr;

 protected:
  ~Diversion() = default;

 private:
  std::atomic<std::uint64_t> own_epoch_ = 1;
  std::atomic<std::uint64_t>* epoch_ = &own_epoch_;
};

}  // namespace plenum::dsm
