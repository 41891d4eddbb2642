#pragma once

#include <plenum/detail/core.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace plenum::dsm {

using detail::Action;

/// Why an action makes no sense for a type, or null if it does.
const char* objection(const detail::Type&, Action);

/// Carries out an action on `count` elements. `values` may be unaligned, and holds one element for Action::fill.
/// Each element is combined atomically.
void perform(const detail::Type&, Action, std::byte* elements, const std::byte* values, std::size_t count);

// Atomics on a number, which travels in the first bytes of a word. Both return the old value.
std::uint64_t atomic_add(const detail::Type&, std::byte* element, std::uint64_t value);
std::uint64_t atomic_compare_exchange(const detail::Type&, std::byte* element, std::uint64_t expected,
                                      std::uint64_t desired);
/// Sequentially consistent, on a word whose other bytes stay zero.
std::uint64_t atomic_add_to_word(const detail::Type&, std::atomic<std::uint64_t>& word, std::uint64_t value);

inline std::uint64_t word_of(const void* value, std::size_t size) {
  std::uint64_t word = 0;
  size == sizeof word ? std::memcpy(&word, value, sizeof word) : std::memcpy(&word, value, size);
  return word;
}
inline void store_word(void* value, std::uint64_t word, std::size_t size) {
  size == sizeof word ? std::memcpy(value, &word, sizeof word) : std::memcpy(value, &word, size);
}

}  // namespace plenum::dsm
