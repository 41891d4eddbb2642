# A user's project. It takes Plenum from an install, or from the git repository PLENUM_URL.
cmake_minimum_required(VERSION 3.22)
project(Consumer CXX)

if(PLENUM_URL)
  include(FetchContent)
  FetchContent_Declare(Plenum GIT_REPOSITORY ${PLENUM_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Plenum)
else()
  find_package(Plenum ${PLENUM_VERSION} REQUIRED COMPONENTS dsm sched trace)
endif()

add_executable(first first.cpp)
target_link_libraries(first PRIVATE Plenum::sched)
