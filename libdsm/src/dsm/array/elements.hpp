#pragma once

#include "dsm/array/boxes.hpp"

#include <atomic>
#include <bit>

namespace plenum::dsm {

/// Locks that each stand for some runs of an array's elements. Whoever holds one may combine into those with plain,
/// vectorised instructions, and does nothing else meanwhile.
struct Zones {
  static constexpr std::size_t most = 256;
  struct alignas(64) Lock {
    std::atomic<bool> held;
  };

  Lock* locks = nullptr;
  std::size_t count = 0;  ///< a power of two, or 0
  unsigned shift = 0;     ///< a run has 2^shift elements

  std::size_t of(std::uint64_t offset) const { return offset >> shift & (count - 1); }
};

/// An array's elements in a domain's memory, into which its ranks and its server combine at once: under the zones'
/// locks or, if it has none, with an atomic instruction for each element.
class Elements {
 public:
  Elements() = default;
  Elements(const detail::Type& type, std::byte* first, Zones zones) : type_(&type), first_(first), zones_(zones) {}

  std::byte* at(std::uint64_t offset) const { return first_ + offset * type_->size; }
  Source in(const Slab& slab) const { return {at(slab.offset), slab.strides}; }

  /// An array of bytes as one of numbers, under the same locks. The type must outlast the result.
  Elements as(const detail::Type& type) const {
    return {
        type, first_, {zones_.locks, zones_.count, zones_.count == 0 ? 0 : zones_.shift - std::countr_zero(type.size)}};
  }

  /// Adds rows of numbers of a real type to an array of bytes. The offset and the plane count in bytes. Numbers that
  /// are not aligned may lie in two zones, so they take a lock of their own.
  void add_as(const detail::Type&, std::uint64_t offset, const std::byte* values, const Plane&,
              std::atomic<bool>& misfits_lock) const;

  void apply(Action, std::uint64_t offset, const std::byte* values, const Plane&) const;
  /// Returns the old value.
  std::uint64_t apply(std::uint64_t offset, const AtomicOp&) const;

 private:
  friend class Scatter;

  const detail::Type* type_ = nullptr;
  std::byte* first_ = nullptr;
  Zones zones_;
};

/// Applies actions to scattered elements in order, but a little later, so that their cache misses overlap and each lock
/// is taken once for many. The values must last until flush().
class Scatter {
 public:
  static constexpr std::size_t capacity = 1024;

  explicit Scatter(const Elements& elements) : elements_(elements) {}

  void add(Action action, Target target) {
    if (action != action_ || count_ == capacity) flush();
    action_ = action;
    targets_[count_++] = target;
  }
  void flush() {
    if (count_ > 0) apply(elements_, action_, std::span(targets_).first(std::exchange(count_, 0)));
  }
  /// At once, for up to `capacity` targets.
  static void apply(const Elements&, Action, std::span<const Target>);

 private:
  const Elements& elements_;
  Action action_ = Action::put;
  std::size_t count_ = 0;
  std::array<Target, capacity> targets_;
};

}  // namespace plenum::dsm
