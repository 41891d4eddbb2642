#pragma once

// Server threads in several domains need MPI_THREAD_MULTIPLE, but a Global Arrays program starts MPI without asking for
// it, and before ARMCI. So linking this library raises the level: that of MPI_Init through the variables that MPI
// libraries read, and that of MPI_Init_thread by standing in for it.

namespace plenum::armci {

/// Takes those variables out of the environment again, for the sake of programs that this one starts.
void restore_environment();

}  // namespace plenum::armci
