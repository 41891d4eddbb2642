#pragma once

#include <plenum/detail/core.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace plenum::dsm {

using detail::Action;

/// Such as "int32".
std::string describe(const detail::Type&);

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

/// Performs actions on scattered elements in order, but a little later: an atomic operation does not overlap its cache
/// miss with the next one's, so the elements are prefetched first. The values must last until flush().
class ElementBatch {
 public:
  explicit ElementBatch(const detail::Type& type) : type_(type) {}

  void add(Action action, std::byte* element, const std::byte* value) {
    if (action != action_ || count_ == entries_.size()) flush();
    action_ = action;
    __builtin_prefetch(element, 1);
    entries_[count_++] = {element, value};
  }
  void flush();

 private:
  struct Entry {
    std::byte* element;
    const std::byte* value;
  };

  const detail::Type& type_;
  Action action_ = Action::put;
  std::size_t count_ = 0;
  std::array<Entry, 64> entries_;
};

}  // namespace plenum::dsm
