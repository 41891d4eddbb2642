#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

/// The updates of the HPC Challenge's RandomAccess, for a table whose size is a power of two.
namespace plenum::gups {

inline constexpr std::uint64_t updates_per_element = 4;
/// The most updates that the rules let a process hold back.
inline constexpr std::size_t look_ahead = 1024;

/// The stream's next value: multiplication by x, modulo x^64 + x^2 + x + 1 over GF(2).
constexpr std::uint64_t next(std::uint64_t value) { return (value << 1U) ^ ((value >> 63U) * 7); }

/// The stream's value after `steps`, which is x to that power.
constexpr std::uint64_t value_after(std::uint64_t steps) {
  std::uint64_t power = 1;
  for (int bit = 63; bit >= 0; --bit) {
    std::uint64_t square = 0;
    for (int term = 63; term >= 0; --term) square = next(square) ^ (((power >> term) & 1U) * power);
    power = ((steps >> bit) & 1U) != 0 ? next(square) : square;
  }
  return power;
}

/// Calls apply(indices, values) on batches of the updates that fall to the owner of elements `begin` to `end`.
template <class Apply>
void for_each_batch(std::size_t begin, std::size_t end, std::size_t size, const Apply& apply) {
  std::vector<std::size_t> indices(look_ahead);
  std::vector<std::uint64_t> values(look_ahead);
  std::uint64_t value = value_after(updates_per_element * begin);
  for (std::uint64_t left = updates_per_element * (end - begin); left > 0;) {
    const std::size_t count = left < look_ahead ? left : look_ahead;
    for (std::size_t k = 0; k < count; ++k) {
      values[k] = value = next(value);
      indices[k] = value & (size - 1);
    }
    apply(std::span(indices).first(count), std::span(values).first(count));
    left -= count;
  }
}

/// Undoes the updates of the table's `part` that starts at `begin`, and counts the elements that are not restored.
/// It walks the whole stream alone and in order, so no fault in the parallel run can cancel itself out.
inline std::uint64_t count_errors(std::span<std::uint64_t> part, std::size_t begin, std::size_t size) {
  std::uint64_t value = 1;
  for (std::uint64_t step = 0; step < updates_per_element * size; ++step) {
    value = next(value);
    const std::size_t offset = (value & (size - 1)) - begin;
    if (offset < part.size()) part[offset] ^= value;
  }
  std::uint64_t errors = 0;
  for (std::size_t k = 0; k < part.size(); ++k) errors += part[k] != begin + k ? 1 : 0;
  return errors;
}

}  // namespace plenum::gups
