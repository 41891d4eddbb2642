if(NOT TARGET plenum_algebra)
  return()
endif()

plenum_layout(six RANKS 6 OPTIONS servers=2,embed=true)
plenum_mpi_test(algebra SOURCES c_test.cpp calls_test.cpp dot_test.cpp properties_test.cpp refusals_test.cpp
                LIBRARIES Plenum::algebra Plenum::c_algebra plenum_dsm_internal LAYOUTS one_domain six tcp)
plenum_mpi_test(algebra_example COMMAND example-conjugate-gradients LAYOUTS one_domain servers)
set(tests algebra.one_domain algebra.six algebra.tcp algebra_example.one_domain algebra_example.servers)

plenum_fortran_executable(algebra-fortran algebra_test.f90 Plenum::fortran_algebra)
if(TARGET algebra-fortran)
  plenum_mpi_test(algebra_fortran COMMAND algebra-fortran LAYOUTS one_domain tcp)
  list(APPEND tests algebra_fortran.one_domain algebra_fortran.tcp)
endif()
set_tests_properties(${tests} PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1)
