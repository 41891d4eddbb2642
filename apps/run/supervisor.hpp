#pragma once

// With the flags that let a job survive, mpirun's exit status says little, and it never tells a loss from a failure. So
// each rank runs under a supervisor, which reports on standard error: the one channel that leads back from every node.

#include "process.hpp"

#include <string_view>

namespace plenum::launcher {

/// As plenum-run's first argument, makes it the supervisor of the program that follows.
inline constexpr std::string_view supervise_flag = "--supervise";
/// Likewise, but a program that is stopped is left so.
inline constexpr std::string_view watch_flag = "--watch";

/// A report is this, an Ending, the exit status, the rank, its host and a line end.
inline constexpr std::string_view report_mark = "\x1eplenum-run ";
/// Set by plenum-run, so that its command prints no reports when it is run by hand.
inline constexpr const char* wants_reports = "PLENUM_RUN_REPORTS";

enum class Ending : char {
  none = 'n',  ///< it has just started
  succeeded = 's',
  served = 'v',  ///< ended well, but computed nothing
  lost = 'l',    ///< killed while the job could go on without it
  lost_server = 'd',
  bereaved = 'b',  ///< failed, but through another's failure or loss
  failed = 'f',    ///< the others may finish, but the job has failed
  unmet = 'u',     ///< a server has found that no one made up for a loss
  fatal = 'x',     ///< the others would wait for it for ever
};

/// Runs the program, reports, and ends as it did.
int supervise(const Words& program, bool kills_if_stopped);

}  // namespace plenum::launcher
