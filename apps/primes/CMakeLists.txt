# An example of late workers, which is not installed.
# A plugin must share its host's copy of the library.
if(NOT BUILD_SHARED_LIBS)
  return()
endif()

add_library(plenum_primes_job MODULE job.cpp)
plenum_compile_options(plenum_primes_job)
target_link_libraries(plenum_primes_job PRIVATE Plenum::sched)

plenum_executable(plenum-primes SOURCES main.cpp LIBRARIES plenum_app_common Plenum::sched fmt::fmt)
target_compile_definitions(plenum-primes PRIVATE PRIMES_PLUGIN="$<TARGET_FILE:plenum_primes_job>")
add_dependencies(plenum-primes plenum_primes_job)
