#pragma once

#include <cstdint>
#include <string_view>

namespace plenum::trace {

inline constexpr std::uint32_t format_version = 3;

/// Whether files of a version have the column of this name, in any table. One that they lack has its default.
constexpr bool has_column(std::uint64_t version, std::string_view name) {
  if (name == "thread" || name == "threads") return version >= 2;
  return version >= 3 || (name != "site" && name != "cuts" && name != "reversed");
}

}  // namespace plenum::trace
