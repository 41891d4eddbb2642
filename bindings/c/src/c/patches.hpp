#pragma once

#include <plenum/plenum.h>
#include <plenum/detail/algebra.hpp>

#include <optional>

namespace plenum::c {

/// Throws UsageError unless the handle is good, and the array has the type, if one is given. It leaves the bounds to
/// the collective call.
detail::algebra::Operand operand_from(const plenum_patch&, std::optional<plenum_type> = {});

}  // namespace plenum::c
