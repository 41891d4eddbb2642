add_library(plenum_bench_harness STATIC harness.cpp page_rank.cpp)
plenum_compile_options(plenum_bench_harness)
target_link_libraries(plenum_bench_harness PUBLIC plenum_app_common plenum_jacobi_stencil plenum_heat_kernel
                                                  plenum_fock_kernel MPI::MPI_C)
target_compile_definitions(plenum_bench_harness PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

pkg_check_modules(openblas IMPORTED_TARGET openblas)
if(NOT openblas_FOUND)
  return()
endif()

# The peers are programs of their own, since Open MPI 4's RMA over TCP refuses MPI_THREAD_MULTIPLE.
plenum_executable(bench-plenum SOURCES plenum.cpp LIBRARIES plenum_bench_harness Plenum::sched PkgConfig::openblas)
plenum_executable(bench-idle SOURCES idle.cpp LIBRARIES plenum_bench_harness Plenum::sched)
plenum_executable(bench-scale SOURCES scale.cpp LIBRARIES plenum_app_common Plenum::sched)
plenum_executable(bench-mpi SOURCES mpi.cpp LIBRARIES plenum_bench_harness)

# Debian builds Global Arrays against its own Open MPI.
find_library(GA_LIBRARY ga-openmpi)
if(GA_LIBRARY AND MPI_C_LIBRARIES MATCHES "^/usr/lib/.*/openmpi/")
  plenum_executable(bench-ga SOURCES global_arrays.cpp
                    LIBRARIES plenum_bench_harness ${GA_LIBRARY} armci-openmpi scalapack-openmpi PkgConfig::openblas
                              gfortran)
endif()
