if(NOT TARGET plenum_python)
  return()
endif()

plenum_executable(python-partner SOURCES partner.cpp LIBRARIES Plenum::dsm)
target_compile_options(python-partner PRIVATE -g1)

set(python ${Python_EXECUTABLE} -B)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(launch ${PROJECT_SOURCE_DIR}/scripts/launch --mpiexec ${MPIEXEC_EXECUTABLE})
set(surroundings PLENUM_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} MPIEXEC=${MPIEXEC_EXECUTABLE} OPENBLAS_NUM_THREADS=1)

function(python_test name)
  add_test(NAME python_${name} COMMAND ${ARGN})
  plenum_test_properties(python_${name} 240)
  set_property(TEST python_${name} PROPERTY ENVIRONMENT ${surroundings} PYTHONPATH=${PROJECT_BINARY_DIR}/lib/python3/dist-packages)
endfunction()

set(on_ranks ${python} ${here}/ranks.py indexing_cases objects_cases pool_cases)
python_test(ranks.one_domain ${launch} -n 2 ${on_ranks})
python_test(ranks.two_domains ${launch} -n 3 --options servers=2,embed=true --transport tcp ${on_ranks})
foreach(part jobs manual trace)
  python_test(${part} ${launch} ${python} ${here}/${part}_test.py)
endforeach()

if(PLENUM_INSTALL)
  python_test(install ${here}/install.sh cmake ${Python_EXECUTABLE} ${PROJECT_BINARY_DIR})
  set_property(TEST python_install PROPERTY RESOURCE_LOCK install)
endif()
# Each of these compiles the libraries again.
foreach(way wheel git)
  python_test(install_${way} ${here}/install.sh ${way} ${Python_EXECUTABLE} ${PROJECT_BINARY_DIR})
  plenum_test_properties(python_install_${way} 1200 long)
endforeach()
