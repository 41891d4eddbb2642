#pragma once

#include <plenum/detail/core.hpp>
#include <plenum/dsm/index.hpp>

#include <cstddef>

namespace plenum {

template <class T, std::size_t N>
class Array;

/// A box of an array, for the calls that work on whole arrays. It keeps the array alive. The call that takes it checks
/// its bounds, so that all members learn of a mistake.
template <class T, std::size_t N = 1>
class Patch {
 public:
  /// All of the array.
  Patch(const Array<T, N>& array) : array_(array), box_{.end = detail::Access::core(array)->shape} {}

  const Array<T, N>& array() const { return array_; }
  /// In the array's own indices.
  Box<N> box() const { return detail::box_from<N>(box_); }

 private:
  friend class Array<T, N>;
  Patch(const Array<T, N>& array, const detail::Bounds& box) : array_(array), box_(box) {}

  Array<T, N> array_;
  detail::Bounds box_;
};

}  // namespace plenum
