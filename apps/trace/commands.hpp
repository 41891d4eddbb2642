#pragma once

#include "common/command_line.hpp"

namespace plenum::app {

// Each adds one subcommand of plenum-trace, and has a file of its own.
void add_summary_command(Command& line);
void add_watch_command(Command& line);
void add_gather_command(Command& line);

}  // namespace plenum::app
