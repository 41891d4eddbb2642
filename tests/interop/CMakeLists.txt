plenum_mpi_test(interop SOURCES c_test.cpp files_test.cpp parts_test.cpp
                LIBRARIES Plenum::c plenum_dsm_internal HDF5::HDF5 LAYOUTS one_domain servers tcp)

plenum_c_executable(interop-copy copy.c Plenum::c m)
target_compile_definitions(interop-copy PRIVATE _GNU_SOURCE)
plenum_c_executable(interop-steps steps.c Plenum::c)
add_library(interop-no-locks MODULE no_locks.c)
set(programs interop-copy collatz-before-c collatz-after-c collatz-after-cpp example-restart plenum-jacobi
             interop-no-locks plenum-trace)

# The distribution's h5py belongs to the distribution's Python, whatever is first on the PATH.
find_program(PLENUM_H5PY_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python that has h5py, netCDF4 and PyTables")
function(plenum_h5py_test name program)
  foreach(layout one_domain tcp)
    add_test(NAME interop_${name}.${layout}
             COMMAND ${PLENUM_H5PY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py ${PROJECT_SOURCE_DIR}/scripts/launch
                     --mpiexec ${MPIEXEC_EXECUTABLE} ${plenum_layout_${layout}} $<TARGET_FILE:${program}>)
    plenum_test_properties(interop_${name}.${layout} "" ranks ${layout})
  endforeach()
endfunction()
plenum_h5py_test(h5py interop-copy)
plenum_h5py_test(steps interop-steps)
plenum_mpi_test(interop_steps_example COMMAND example-steps LAYOUTS tcp)

# Threads that spin would take the cores from the other ranks.
function(plenum_openmp_test name program)
  plenum_mpi_test(${name} COMMAND ${program} LAYOUTS one_domain tcp)
  set_tests_properties(${name}.one_domain ${name}.tcp PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

find_package(OpenMP)
if(OpenMP_C_FOUND)
  plenum_c_executable(interop-guest guest.c Plenum::c OpenMP::OpenMP_C HDF5::HDF5)
  target_compile_definitions(interop-guest PRIVATE _GNU_SOURCE)
  list(APPEND programs interop-guest)
  plenum_c_executable(interop-openmp openmp.c Plenum::c OpenMP::OpenMP_C)
  target_compile_definitions(interop-openmp PRIVATE _GNU_SOURCE)
  plenum_openmp_test(interop_openmp interop-openmp)
endif()

if(HDF5_IS_PARALLEL)
  plenum_c_executable(interop-parallel-host parallel_host.c Plenum::c HDF5::HDF5)
  list(APPEND programs interop-parallel-host)
endif()

plenum_fortran_executable(interop-fortran fortran_test.f90 Plenum::fortran)
if(TARGET interop-fortran)
  foreach(layout one_domain servers tcp)
    plenum_mpi_test(interop_fortran COMMAND interop-fortran fortran-${layout}.h5 LAYOUTS ${layout})
  endforeach()
  list(APPEND programs interop-fortran collatz-before-fortran collatz-after-fortran)
  if(OpenMP_Fortran_FOUND)
    plenum_fortran_executable(interop-openmp-fortran openmp.f90 Plenum::fortran OpenMP::OpenMP_Fortran)
    plenum_openmp_test(interop_openmp_fortran interop-openmp-fortran)
  endif()
endif()

plenum_test(interop_jobs SOURCES jobs_test.cpp LIBRARIES Plenum::trace DEPENDS ${programs})
target_compile_definitions(interop_jobs PRIVATE PLENUM_NO_LOCKS="$<TARGET_FILE:interop-no-locks>")
