#pragma once

#include "process.hpp"

#include <cstdint>
#include <string>

namespace plenum::launcher {

struct Request {
  std::string mpirun;
  std::uint64_t ranks = 0;
  bool survive = false;
  Words flags, program;
};

struct Command {
  Words words;
  std::string options;  ///< the job's PLENUM_OPTIONS

  /// As a shell would take it.
  std::string text() const;
};

/// Asks the launcher for its version, and picks its flags. Throws UsageError if it cannot do what is asked.
Command command_for(const Request& request);

}  // namespace plenum::launcher
