#pragma once

// A program may end MPI, or its process, while a runtime is open. The other ranks must then not wait for it.

#include "dsm/runtime/process.hpp"

namespace plenum::dsm {

/// Makes MPI_Finalize close a compute rank, and makes it fail if its process exits before either.
void watch_for_endings(const std::shared_ptr<Process>&);
/// Closes a process, watched or not.
void close_process(Process&);

/// How long a rank that has failed stays for the others to hear of it. They may sit in MPI calls of their own.
Clock::time_point last_moment(const Job&);

}  // namespace plenum::dsm
