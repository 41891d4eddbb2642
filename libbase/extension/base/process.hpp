#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace plenum::inline base {

/// How to start a program. It has no signal blocked.
struct Launch {
  enum class Apart : std::uint8_t { no, group, session };

  std::string program;                                    ///< looked for on the PATH unless it has a slash
  std::vector<std::string> arguments;                     ///< the first is its name
  std::optional<std::vector<std::string>> environment{};  ///< NAME=value; by default this process's
  std::map<int, int> files{};                             ///< its descriptors, and those of this process that they copy
  bool inherits_files = true;                             ///< or else it gets no others beyond the standard three
  Apart apart = Apart::no;                                ///< whether it leads a process group or a session
  int orphan_signal = 0;                                  ///< what it gets when the thread that started it ends
};

/// It copies no memory, so a rank may call it from any thread. Throws ResourceError.
pid_t start_process(const Launch& launch);

/// As fork(), with output flushed first and a child that is killed if this thread ends. Throws ResourceError.
pid_t fork_process();

/// Whether the child has ended. If so, this was the wait for it.
bool has_ended(pid_t child);
/// Kills the process group that the child leads, and waits for the child.
void end_group(pid_t child);

struct ProcessStatus {
  pid_t pid = 0, parent = 0, group = 0, session = 0;
  bool runs = false;  ///< false once it has ended, even if no one has waited for it
};

ProcessStatus status_of(pid_t pid);
/// All that /proc shows. None if that belongs to another PID namespace, whose numbers mean other processes here.
std::vector<ProcessStatus> list_processes();

}  // namespace plenum::inline base
