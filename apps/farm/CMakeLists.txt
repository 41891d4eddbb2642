find_path(LIBCSV_INCLUDE_DIR csv.h)
find_library(LIBCSV_LIBRARY csv)
if(NOT LIBCSV_INCLUDE_DIR OR NOT LIBCSV_LIBRARY)
  message(STATUS "libcsv was not found, so plenum-farm is not built")
  return()
endif()

# input/ makes commands of a file, run/ runs one, and office/ hands them out and keeps what comes of them.
add_library(plenum_farm STATIC
  input/csv.cpp input/header.cpp input/pattern.cpp input/sweep.cpp input/table.cpp input/text.cpp input/words.cpp
  run/channel.cpp run/cores.cpp run/environment.cpp run/execution.cpp run/keeper.cpp run/signals.cpp
  office/books.cpp office/clerk.cpp office/job_log.cpp office/office.cpp office/printer.cpp office/results.cpp
  office/spool.cpp
  settings.cpp)
plenum_compile_options(plenum_farm)
target_include_directories(plenum_farm SYSTEM PRIVATE ${LIBCSV_INCLUDE_DIR})
target_link_libraries(plenum_farm PUBLIC plenum_app_common plenum_base_internal
                                  PRIVATE PkgConfig::hwloc ${LIBCSV_LIBRARY})

plenum_app(plenum-farm SOURCES alone.cpp main.cpp ranks.cpp station.cpp
                       LIBRARIES plenum_farm Plenum::sched plenum_dsm_internal)
