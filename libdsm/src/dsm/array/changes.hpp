#pragma once

// What a program has stored through a view is found by comparing with a twin: the values as they were.

#include "dsm/common/unwatched.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace plenum::dsm {

inline bool same_element(const std::byte* a, const std::byte* b, std::size_t size) {
  if (size == 8) return std::memcmp(a, b, 8) == 0;
  return size == 4 ? std::memcmp(a, b, 4) == 0 : std::memcmp(a, b, size) == 0;
}

/// Calls visit(first, count) for each run of elements that differ.
template <class F>
void for_each_difference(const std::byte* a, const std::byte* b, std::uint64_t count, std::size_t size, F visit) {
  constexpr std::uint64_t leap = 64;
  const Unwatched pass{};
  const auto same = [&](std::uint64_t i) { return same_element(a + i * size, b + i * size, size); };
  for (std::uint64_t i = 0; i < count;) {
    const std::uint64_t stop = std::min(count, i + leap);
    if (std::memcmp(a + i * size, b + i * size, (stop - i) * size) == 0) i = stop;
    while (i < stop) {
      const std::uint64_t first = i;
      while (i < count && !same(i)) ++i;
      if (i > first) visit(first, i - first);
      ++i;
    }
  }
}

/// Brings the twin up to date, and calls visit(first, count) for each run that had changed. The values to pass on are
/// the twin's, since the program may still be storing.
template <class F>
void take_changes(const std::byte* view, std::byte* twin, std::uint64_t count, std::size_t size, F visit) {
  for_each_difference(view, twin, count, size, [&](std::uint64_t first, std::uint64_t length) {
    std::memcpy(twin + first * size, view + first * size, length * size);
    visit(first, length);
  });
}

/// Gives the view and its twin what others have changed, and leaves alone what the program has.
inline void merge_changes(const std::byte* fresh, std::byte* view, std::byte* twin, std::uint64_t count,
                          std::size_t size) {
  for_each_difference(fresh, twin, count, size, [&](std::uint64_t first, std::uint64_t length) {
    const std::size_t begin = first * size, bytes = length * size;
    if (std::memcmp(view + begin, twin + begin, bytes) == 0) {
      std::memcpy(view + begin, fresh + begin, bytes);
    } else {
      for (std::size_t at = begin; at < begin + bytes; at += size) {
        if (same_element(view + at, twin + at, size)) std::memcpy(view + at, fresh + at, size);
      }
    }
    std::memcpy(twin + begin, fresh + begin, bytes);
  });
}

}  // namespace plenum::dsm
