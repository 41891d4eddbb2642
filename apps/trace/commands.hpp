#pragma once

#include "common/command_line.hpp"

namespace plenum::app {

// Each adds one subcommand of plenum-trace, and has a file of its own.

}  // namespace plenum::app
