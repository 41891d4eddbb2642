if(NOT TARGET plenum_algebra)
  return()
endif()
find_package(BLAS REQUIRED)

add_library(plenum_bench_algebra STATIC cases.cpp)
plenum_compile_options(plenum_bench_algebra)
target_include_directories(plenum_bench_algebra PUBLIC ${PROJECT_SOURCE_DIR}/benchmarks)
target_link_libraries(plenum_bench_algebra PUBLIC plenum_bench_harness)

plenum_executable(bench-algebra SOURCES by_hand.cpp heat.cpp plenum.cpp steps.cpp
                  LIBRARIES plenum_bench_algebra Plenum::algebra BLAS::BLAS)
target_compile_options(bench-algebra PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)

# Debian builds Global Arrays and ScaLAPACK against its own Open MPI.
find_library(GA_LIBRARY ga-openmpi)
if(GA_LIBRARY AND MPI_C_LIBRARIES MATCHES "^/usr/lib/.*/openmpi/")
  plenum_executable(bench-algebra-peers SOURCES peers.cpp
                    LIBRARIES plenum_bench_algebra ${GA_LIBRARY} armci-openmpi scalapack-openmpi BLAS::BLAS gfortran)
endif()
