#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "trace/model/frames.hpp"

namespace plenum::trace {

/// Finds the program or library that has this address of the running process.
std::optional<Frame> frame_at(std::uintptr_t address);

/// Whether a module is one of Plenum's shared libraries.
bool is_plenum(std::string_view module);

}  // namespace plenum::trace
