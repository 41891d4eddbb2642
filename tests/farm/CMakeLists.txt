if(NOT TARGET plenum-farm)
  return()
endif()

plenum_test(farm_test SOURCES clerk_test.cpp cores_test.cpp LIBRARIES plenum_farm)
plenum_c_executable(farm-mpi-command mpi_command.c MPI::MPI_C)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(python ${Python3_EXECUTABLE} -B)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(scripts ${PROJECT_SOURCE_DIR}/scripts)

function(farm_test name)
  add_test(NAME farm_${name} COMMAND ${ARGN})
  plenum_test_properties(farm_${name} 240)
  set_property(TEST farm_${name} PROPERTY ENVIRONMENT PLENUM_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} MPIEXEC=${MPIEXEC_EXECUTABLE})
endfunction()

farm_test(input ${python} ${here}/input_test.py)
farm_test(log ${python} ${here}/log_test.py)
farm_test(commands ${scripts}/launch ${python} ${here}/commands_test.py)
farm_test(late ${scripts}/launch ${python} ${here}/late_test.py)
# Debian's MPICH neither outlives a rank nor speaks PMIx.
if(NOT MPI_C_LIBRARIES MATCHES mpich)
  farm_test(nodes ${scripts}/launch --transport nodes ${scripts}/lib/nodes --run ${python} ${here}/nodes_test.py)
  farm_test(slurm ${scripts}/slurm ${python} ${here}/slurm_test.py)
endif()
