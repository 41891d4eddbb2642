# Sanitized libraries need flags that a user's project does not have.
if(PLENUM_SANITIZE OR NOT PLENUM_INSTALL)
  return()
endif()

if(TARGET collatz-after-fortran)
  set(fortran_wrapper ${MPI_Fortran_COMPILER})
endif()

function(plenum_package_test way)
  add_test(NAME package.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${way} ${PROJECT_BINARY_DIR})
  plenum_test_properties(package.${way} 600 package ${ARGN})
  set_property(TEST package.${way} PROPERTY ENVIRONMENT
               CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} MPICC=${MPI_C_COMPILER} MPIEXEC=${MPIEXEC_EXECUTABLE}
               FORTRAN_WRAPPER=${fortran_wrapper})
endfunction()

plenum_package_test(moved_install)
plenum_package_test(tarball_with_pkg_config)
plenum_package_test(deb)
plenum_package_test(fetch_content_static long)
# Each of these writes the build's install manifest.
set_property(TEST package.moved_install package.tarball_with_pkg_config package.deb PROPERTY RESOURCE_LOCK install)
set_property(TEST package.fetch_content_static PROPERTY COST 100)
