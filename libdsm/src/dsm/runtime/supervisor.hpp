#pragma once

#include <string>

namespace plenum::dsm {

/// What run() does for a job that a library call may not: print, and end the process. Any thread may call it.
struct Supervisor {
  bool active = false;

  void report(const std::string& failure) const;
  /// The job has lost a server. This gives the program a moment to unwind, and then ends the process.
  void end_soon(int status) const;
};

/// Prints a line even in a program with its own main, which would otherwise stand still with no word of why.
void warn_user(const std::string& text);

/// Ends the process without MPI_Finalize, which would wait for ranks that are stuck or gone.
[[noreturn]] void exit_now(int status);

}  // namespace plenum::dsm
