#include <csignal>

#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace plenum::app;
  // A closed pipe then shows as an error of write(), which the commands take as a quiet end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // likewise, for a file that passes ulimit -f
  CommandLine line("plenum-trace", "Shows what a Plenum job did, from the trace that the option trace=DIR records.");
  add_summary_command(line);
  add_watch_command(line);
  add_gather_command(line);
  add_view_commands(line);
  add_diagnose_command(line);
  add_races_command(line);
  add_report_command(line);
  add_export_command(line);
  return line.run(argc, argv);
}
