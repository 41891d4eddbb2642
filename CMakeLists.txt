cmake_minimum_required(VERSION 3.22)
project(Plenum VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Shared variables and arrays, a task pool and tracing for MPI programs")

include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

foreach(part libtrace libdsm libsched)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()

if(PLENUM_BUILD_APPS)
  add_subdirectory(apps)
endif()
if(PLENUM_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(PLENUM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
