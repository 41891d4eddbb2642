#pragma once

#include <cstdint>

#include "plenum/error.hpp"

namespace plenum::inline base {

/// A file or a message does not hold what it should.
struct Corrupt : Error {
  using Error::Error;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_corrupt(const char* fault) { throw Corrupt(fault); }

/// For what a file or a message says: throws Corrupt with `fault` unless it holds.
inline void require(bool holds, const char* fault) {
  if (!holds) throw_corrupt(fault);
}

/// Whether `count` things from `first` lie within `size`. Nothing in it overflows.
constexpr bool lies_within(std::uint64_t first, std::uint64_t count, std::uint64_t size) {
  return first <= size && count <= size - first;
}

}  // namespace plenum::inline base
