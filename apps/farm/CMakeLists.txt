# run/ runs one command. plenum-worker needs that too, with the relay to a farm's office.
add_library(plenum_farm_run STATIC
  run/channel.cpp run/cores.cpp run/environment.cpp run/execution.cpp run/keeper.cpp run/signals.cpp)
plenum_compile_options(plenum_farm_run)
target_link_libraries(plenum_farm_run PUBLIC plenum_app_common plenum_base_internal PRIVATE PkgConfig::hwloc)
add_library(plenum_farm_relay STATIC late.cpp relay.cpp)
plenum_compile_options(plenum_farm_relay)
target_link_libraries(plenum_farm_relay PUBLIC plenum_farm_run plenum_sched_internal plenum_dsm_internal)

find_path(LIBCSV_INCLUDE_DIR csv.h)
find_library(LIBCSV_LIBRARY csv)
if(NOT LIBCSV_INCLUDE_DIR OR NOT LIBCSV_LIBRARY)
  message(STATUS "libcsv was not found, so plenum-farm is not built")
  return()
endif()

# input/ makes commands of a file, and office/ hands them out and keeps what comes of them.
add_library(plenum_farm STATIC
  input/csv.cpp input/header.cpp input/pattern.cpp input/sweep.cpp input/table.cpp input/text.cpp input/words.cpp
  office/books.cpp office/clerk.cpp office/job_log.cpp office/office.cpp office/printer.cpp office/results.cpp
  office/spool.cpp
  settings.cpp visitors.cpp)
plenum_compile_options(plenum_farm)
target_include_directories(plenum_farm SYSTEM PRIVATE ${LIBCSV_INCLUDE_DIR})
target_link_libraries(plenum_farm PUBLIC plenum_farm_run PRIVATE ${LIBCSV_LIBRARY})

plenum_app(plenum-farm SOURCES alone.cpp main.cpp ranks.cpp station.cpp
                       LIBRARIES plenum_farm plenum_farm_relay)
