plenum_executable(machine-scenario SOURCES scenario.cpp LIBRARIES Plenum::dsm)
plenum_test(machines SOURCES containers_test.cpp launchers_test.cpp limits_test.cpp units_test.cpp
            LIBRARIES plenum_dsm_internal DEPENDS machine-scenario plenum-jacobi plenum-trace)
string(COMPARE NOTEQUAL "${PLENUM_SANITIZE}" "" sanitized)
target_compile_definitions(machines PRIVATE PLENUM_SANITIZED=${sanitized})

add_test(NAME launcher_choice COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launcher_choice.sh ${MPI_C_COMPILER})
plenum_test_properties(launcher_choice 120)
set_property(TEST launcher_choice PROPERTY ENVIRONMENT CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER})

# Debian's MPICH does not speak PMIx.
if(NOT MPI_C_LIBRARIES MATCHES mpich)
  add_test(NAME slurm COMMAND ${PROJECT_SOURCE_DIR}/scripts/slurm ${CMAKE_CURRENT_SOURCE_DIR}/slurm_job.sh
                              ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  plenum_test_properties(slurm 120)
endif()
