#pragma once

#include <plenum/detail/core.hpp>

namespace plenum::dsm {

/// With a handle of its array, this keeps a view's addresses valid after it has closed. What they hold is unspecified.
std::shared_ptr<void> keeper_of(const detail::OpenView&);

}  // namespace plenum::dsm
