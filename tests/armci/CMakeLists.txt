plenum_mpi_test(armci SOURCES transfers_test.cpp random_test.cpp groups_test.cpp mutexes_test.cpp
                LIBRARIES Plenum::armci LAYOUTS alone one_domain tcp nodes)

plenum_c_executable(armci-scenario scenario.c Plenum::armci)
set(programs armci-scenario plenum-trace)

# Debian's Global Arrays was compiled for ARMCI-MPI, and for Debian's Open MPI.
find_library(GA_LIBRARY ga-openmpi)
find_path(ARMCI_MPI_HEADERS armciconf.h)
if(GA_LIBRARY AND ARMCI_MPI_HEADERS AND MPI_C_LIBRARIES MATCHES "^/usr/lib/.*/openmpi/")
  plenum_c_executable(armci-ga global_arrays.c ${GA_LIBRARY} Plenum::armci scalapack-openmpi openblas gfortran m)
  plenum_mpi_test(armci_ga COMMAND armci-ga LAYOUTS one_domain tcp nodes)
  plenum_c_executable(armci-layout layout.c Plenum::armci)
  plenum_c_executable(armci-mpi-layout layout.c MPI::MPI_C)
  target_include_directories(armci-mpi-layout SYSTEM PRIVATE ${ARMCI_MPI_HEADERS})
  list(APPEND programs armci-ga armci-layout armci-mpi-layout)
endif()

plenum_test(armci_jobs SOURCES jobs_test.cpp LIBRARIES Plenum::trace DEPENDS ${programs})
target_compile_definitions(armci_jobs PRIVATE PLENUM_HAS_GA=$<TARGET_EXISTS:armci-ga>)
