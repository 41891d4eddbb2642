#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace plenum::launcher {

using Words = std::vector<std::string>;

/// Those that mpirun can pass on to the ranks, such as a batch system's warning before the time limit.
inline constexpr std::array forwarded_signals{SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGABRT, SIGXCPU,
                                              SIGPWR,  SIGURG,  SIGTSTP, SIGCONT,   SIGSYS};

/// Blocks these signals and the forwarded ones, so that they can be waited for, and returns them all.
sigset_t block_signals(std::span<const int> signals);

/// Starts a program with no signal blocked and, unless they are -1, with these as its standard output and error. It
/// gets `orphan_signal` if this process dies. If it cannot be started it says so and exits with 127.
pid_t start(const Words& command, int orphan_signal, int out = -1, int err = -1);

/// All that a program writes, or nothing if it fails.
std::optional<std::string> output_of(const Words& command);

/// Whether the name is that of a file that can be run, here or on the PATH.
bool is_program(const std::string& name);

/// Makes this process the parent of any descendant that loses its own.
void adopt_orphans();
/// Kills all descendants, and waits for them. Needs adopt_orphans().
void end_descendants();

/// As a shell gives it: the exit code, or 128 plus the signal.
int exit_status(int wait_status);

}  // namespace plenum::launcher
