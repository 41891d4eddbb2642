plenum_executable(bench-pool SOURCES plenum.cpp LIBRARIES Plenum::sched fmt::fmt)
plenum_executable(bench-master-worker SOURCES master_worker.cpp LIBRARIES MPI::MPI_C fmt::fmt)
target_compile_definitions(bench-master-worker PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  plenum_executable(bench-openmp SOURCES openmp.cpp LIBRARIES OpenMP::OpenMP_CXX fmt::fmt)
endif()
