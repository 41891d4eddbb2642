#pragma once

// Checks C's loosely typed arguments, and turns them into the cores'. Each throws UsageError.

#include "c/errors.hpp"

#include <plenum/detail/core.hpp>

#include <string_view>

namespace plenum::c {

detail::Type type_from(plenum_type);
/// The same, for a type that atomics work on.
detail::Type number_from(plenum_type);

[[noreturn]] void refuse_type(plenum_type given, plenum_type wanted, const char* holder);
inline void check_type(plenum_type given, plenum_type wanted, const char* holder) {
  if (given != wanted) [[unlikely]]
    refuse_type(given, wanted, holder);
}

/// The position of `value` among the constants from `first` to `last`, which `names` lists.
int choice_from(int value, int first, int last, const char* names);
detail::Action action_from(int op);

/// Checks that a count is not negative, and that there is a buffer unless it is zero.
std::size_t count_from(std::int64_t count, const void* buffer, const char* name);
std::size_t dimensions_from(int dimensions);

inline std::string_view options_from(const char* options) { return options != nullptr ? options : ""; }

inline std::span<const std::byte> bytes_at(const void* value, const detail::Type& type, const char* name) {
  return {static_cast<const std::byte*>(need(value, name)), type.size};
}

}  // namespace plenum::c
