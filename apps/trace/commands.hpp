#pragma once

#include "common/command_line.hpp"

namespace plenum::app {

// Each adds one subcommand of plenum-trace, and has a file of its own.
void add_summary_command(Command& line);
void add_watch_command(Command& line);
void add_gather_command(Command& line);

/// accesses, history, usage and tasks.
void add_view_commands(Command& parent);
void add_diagnose_command(Command& parent);
void add_races_command(Command& parent);
void add_report_command(Command& parent);
void add_export_command(Command& parent);

}  // namespace plenum::app
