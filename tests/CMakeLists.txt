find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

include(support/Testing.cmake)
plenum_add_subdirectories(support)
