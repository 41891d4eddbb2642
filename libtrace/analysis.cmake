# Views, diagnosis, the report and the exports. Only plenum-trace needs them, so users' programs link neither libdw, OTF2 nor
# the chart library.
set(page ${CMAKE_CURRENT_LIST_DIR}/src/trace/report/page)
set(chart_library ${PROJECT_SOURCE_DIR}/third_party/echarts/echarts.min.js)
set(assets ${CMAKE_CURRENT_BINARY_DIR}/report_assets.cpp)
set(scripts text.js zoom.js keyboard.js drawing.js charts.js positions.js tasks.js findings.js tables.js page.js)
list(TRANSFORM scripts PREPEND ${page}/)
list(JOIN scripts "\"\n  .incbin \"" all_scripts)
set(embedded ${page}/page.html ${page}/page.css ${scripts} ${chart_library})
# The compiler does not report what the assembler includes, so the files' hashes go into the source.
set(hashes "")
foreach(file IN LISTS embedded)
  file(MD5 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
configure_file(src/trace/report/assets.cpp.in ${assets} @ONLY)
# Link-time optimisation does not see the symbols of top-level assembly.
set_source_files_properties(${assets} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-lto)

add_library(plenum_analysis STATIC
  ${assets}
  src/trace/diagnose/accountant.cpp
  src/trace/diagnose/arrays.cpp
  src/trace/diagnose/block_advice.cpp
  src/trace/diagnose/diagnose.cpp
  src/trace/diagnose/excerpts.cpp
  src/trace/diagnose/geometry.cpp
  src/trace/diagnose/groups.cpp
  src/trace/diagnose/homes.cpp
  src/trace/diagnose/layouts.cpp
  src/trace/diagnose/mpi_waits.cpp
  src/trace/diagnose/mutexes.cpp
  src/trace/diagnose/output.cpp
  src/trace/diagnose/phases.cpp
  src/trace/diagnose/places.cpp
  src/trace/diagnose/pool_runs.cpp
  src/trace/diagnose/replay.cpp
  src/trace/diagnose/run_facts.cpp
  src/trace/diagnose/shares.cpp
  src/trace/diagnose/single_calls.cpp
  src/trace/diagnose/small_reads.cpp
  src/trace/diagnose/task_data.cpp
  src/trace/diagnose/tickets.cpp
  src/trace/diagnose/variables.cpp
  src/trace/export/export.cpp
  src/trace/export/perfetto.cpp
  src/trace/races/checker.cpp
  src/trace/races/ordering.cpp
  src/trace/races/output.cpp
  src/trace/races/races.cpp
  src/trace/races/sequence.cpp
  src/trace/races/shadow.cpp
  src/trace/report/edges.cpp
  src/trace/report/findings.cpp
  src/trace/report/footprints.cpp
  src/trace/report/histories.cpp
  src/trace/report/layout.cpp
  src/trace/report/losses.cpp
  src/trace/report/regions.cpp
  src/trace/report/report.cpp
  src/trace/report/task_set.cpp
  src/trace/report/task_timeline.cpp
  src/trace/report/touch_maps.cpp
  src/trace/sources/debug_info.cpp
  src/trace/sources/source_lines.cpp
  src/trace/views/axes.cpp
  src/trace/views/history.cpp
  src/trace/views/selection.cpp
  src/trace/views/tasks.cpp
  src/trace/views/usage.cpp
  src/trace/views/views.cpp
)
plenum_compile_options(plenum_analysis)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
target_link_libraries(plenum_analysis PUBLIC plenum_trace_internal Threads::Threads PRIVATE PkgConfig::libdw Boost::boost)

option(PLENUM_WITH_OTF2 "Export traces to OTF2, if version 3 or later is found" ON)
if(PLENUM_WITH_OTF2)
  pkg_check_modules(otf2 QUIET IMPORTED_TARGET otf2>=3)
endif()
if(PLENUM_WITH_OTF2 AND otf2_FOUND)
  target_sources(plenum_analysis PRIVATE src/trace/export/otf2.cpp src/trace/export/otf2_archive.cpp)
  target_link_libraries(plenum_analysis PRIVATE PkgConfig::otf2)
  target_compile_definitions(plenum_analysis PUBLIC PLENUM_HAS_OTF2)
endif()
