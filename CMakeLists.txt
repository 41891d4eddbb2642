cmake_minimum_required(VERSION 3.22)
project(Plenum VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Shared variables and arrays, a task pool and tracing for MPI programs")

include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

if(PLENUM_BUILD_TESTS)
  enable_testing()
endif()

foreach(part libtrace libdsm libsched apps benchmarks tests)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
