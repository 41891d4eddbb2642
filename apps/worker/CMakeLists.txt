plenum_app(plenum-worker
  SOURCES bridge.cpp daemon.cpp gateway.cpp main.cpp
  LIBRARIES plenum_sched_internal plenum_dsm_internal Threads::Threads)
cmake_path(GET MPIEXEC_EXECUTABLE PARENT_PATH mpi_programs)
target_compile_definitions(plenum-worker PRIVATE PLENUM_MPI_PROGRAMS="${mpi_programs}")
