# A user's project. It takes Plenum from an install, or from the git repository PLENUM_URL.
cmake_minimum_required(VERSION 3.22)
project(Consumer C CXX)
if(MPI_Fortran_COMPILER)
  enable_language(Fortran)
endif()

if(PLENUM_URL)
  include(FetchContent)
  FetchContent_Declare(Plenum GIT_REPOSITORY ${PLENUM_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Plenum)
else()
  find_package(Plenum ${PLENUM_VERSION} REQUIRED COMPONENTS dsm sched trace algebra)
endif()

add_executable(first first.cpp)
target_link_libraries(first PRIVATE Plenum::sched)

add_executable(after-c after.c)
target_link_libraries(after-c PRIVATE Plenum::c)

add_executable(on-armci scenario.c)
target_link_libraries(on-armci PRIVATE Plenum::armci)

add_executable(solve conjugate_gradients.cpp)
target_link_libraries(solve PRIVATE Plenum::algebra)

add_executable(algebra-c algebra.c)
target_link_libraries(algebra-c PRIVATE Plenum::c_algebra)

if(MPI_Fortran_COMPILER)
  find_package(MPI REQUIRED COMPONENTS Fortran)
  add_executable(after-fortran after.f90)
  target_link_libraries(after-fortran PRIVATE Plenum::fortran MPI::MPI_Fortran)
  add_executable(algebra-fortran algebra_test.f90)
  target_link_libraries(algebra-fortran PRIVATE Plenum::fortran_algebra MPI::MPI_Fortran)
endif()
