#pragma once

#include "process.hpp"

#include <cstdint>
#include <string>

namespace plenum::launcher {

struct Request {
  std::string mpirun;
  std::uint64_t ranks = 0;
  bool survive = false;
  std::uint64_t restarts = 0;
  std::string trace{};  ///< the directory, if any
  Words flags, program;
  bool is_restart = false;

  bool expects_losses() const { return survive || restarts > 0; }
};

struct Command {
  Words words;
  std::string options;  ///< the job's PLENUM_OPTIONS
  bool is_open_mpi = false, is_supervised = false;

  /// Whether the options name a checkpoint directory.
  bool keeps_state() const;
  /// As a shell would take it.
  std::string text() const;
};

/// Asks the launcher for its version, and picks its flags. Throws UsageError if it cannot do what is asked.
Command command_for(const Request& request);

}  // namespace plenum::launcher
