#pragma once

#include <plenum/detail/core.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

namespace plenum::dsm {

using detail::Action;

/// Such as "int32".
std::string describe(const detail::Type&);

/// Why an action makes no sense for a type, or null if it does.
const char* objection(const detail::Type&, Action);

/// Rows of `length` elements in two places, with the distance in elements from one row to the next in each.
struct Plane {
  std::uint64_t rows, length, to_stride = 0, from_stride = 0;
};

/// Carries out an action on elements that no one else combines into meanwhile. Neither side need be aligned. For
/// Action::fill, `values` holds one element.
void perform(const detail::Type&, Action, std::byte* elements, const std::byte* values, const Plane&);
inline void perform(const detail::Type& type, Action action, std::byte* elements, const std::byte* values,
                    std::size_t count) {
  perform(type, action, elements, values, {1, count});
}

/// An element by its offset, and the value for it.
struct Target {
  std::uint64_t offset;
  const std::byte* value;
};
/// The same for scattered elements, in order.
void perform(const detail::Type&, Action, std::byte* elements, std::span<const Target>);

/// Combines into each element with an atomic instruction.
void combine_atomically(const detail::Type&, Action, std::byte* elements, const std::byte* values, std::size_t count);

/// Multiplies values by one of their type.
void scale(const detail::Type&, std::byte* values, std::size_t count, const std::byte* factor);

// Atomics on a number, which travels in the first bytes of a word. Both return the old value.
std::uint64_t atomic_add(const detail::Type&, std::byte* element, std::uint64_t value);
std::uint64_t atomic_compare_exchange(const detail::Type&, std::byte* element, std::uint64_t expected,
                                      std::uint64_t desired);
/// Sequentially consistent, on a word whose other bytes stay zero.
std::uint64_t atomic_add_to_word(const detail::Type&, std::atomic<std::uint64_t>& word, std::uint64_t value);

/// The atomics on a word of a Window.
enum class WordAction : std::uint8_t { add, swap, compare_swap };
constexpr WordAction last_of(WordAction /*tag*/) { return WordAction::compare_swap; }

/// An add, or with `compares` a compare-and-exchange.
struct AtomicOp {
  std::uint64_t operand, expected;
  bool compares;
  auto fields() { return std::tie(operand, expected, compares); }
};
/// Carries it out on an element that no one else combines into meanwhile, and returns the old value.
std::uint64_t perform(const detail::Type&, const AtomicOp&, std::byte* element);

/// A copy whose size the compiler knows is several times faster.
inline void copy_element(void* to, const void* from, std::size_t size) {
  if (size == 8) {
    std::memmove(to, from, 8);
  } else {
    size == 4 ? std::memmove(to, from, 4) : std::memmove(to, from, size);
  }
}

inline std::uint64_t word_of(const void* value, std::size_t size) {
  std::uint64_t word = 0;
  size == sizeof word ? std::memcpy(&word, value, sizeof word) : std::memcpy(&word, value, size);
  return word;
}
inline void store_word(void* value, std::uint64_t word, std::size_t size) {
  size == sizeof word ? std::memcpy(value, &word, sizeof word) : std::memcpy(value, &word, size);
}

}  // namespace plenum::dsm
