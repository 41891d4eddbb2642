#pragma once

#include "dsm/common/job.hpp"

#include <compare>

namespace plenum::dsm {

/// A variable, or an element of an array, that was changed at once, past a Diversion.
struct Touch {
  ObjectId object = 0;
  std::uint64_t offset = 0;
  std::int64_t home = 0;
  auto operator<=>(const Touch&) const = default;  // NOLINT(modernize-use-nullptr): Clang 14 sees a 0 in it
};

}  // namespace plenum::dsm
