#pragma once

#include "dsm/rank/thread/threads.hpp"

namespace plenum::dsm {

/// For as long as it lives, puts the program's own MPI calls in a rank's trace, if libplenum_mpi is in the process.
class ProgramCalls {
 public:
  /// `world` is the Fortran handle of the compute ranks' communicator.
  ProgramCalls(std::shared_ptr<Threads>, int world);
  ~ProgramCalls();
  ProgramCalls(const ProgramCalls&) = delete;
  ProgramCalls& operator=(const ProgramCalls&) = delete;

 private:
  decltype(&plenum_mpi_subscribe) subscribe_;
  trace::MpiSubscription subscription_;
};

}  // namespace plenum::dsm
