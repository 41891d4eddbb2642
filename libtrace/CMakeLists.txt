plenum_library(trace
  src/trace/manage/collector.cpp
  src/trace/manage/outpost.cpp
  src/trace/manage/post.cpp
  src/trace/model/batch.cpp
  src/trace/model/catalog.cpp
  src/trace/model/event.cpp
  src/trace/model/event_table.cpp
  src/trace/model/frames.cpp
  src/trace/model/settings.cpp
  src/trace/model/summary.cpp
  src/trace/model/tally.cpp
  src/trace/output/json_writer.cpp
  src/trace/output/sink.cpp
  src/trace/output/table.cpp
  src/trace/output/text.cpp
  src/trace/query/connection.cpp
  src/trace/query/digest.cpp
  src/trace/query/engine.cpp
  src/trace/query/exchange.cpp
  src/trace/query/query.cpp
  src/trace/read/cursor.cpp
  src/trace/read/inventory.cpp
  src/trace/read/locate.cpp
  src/trace/read/trace.cpp
  src/trace/record/clock.cpp
  src/trace/record/core_wait.cpp
  src/trace/record/counters.cpp
  src/trace/record/modules.cpp
  src/trace/record/recorder.cpp
  src/trace/record/ring.cpp
  src/trace/record/ring_memory.cpp
  src/trace/record/sites.cpp
  src/trace/record/thread_ring.cpp
  src/trace/store/disk_log.cpp
  src/trace/store/journal.cpp
  src/trace/store/layout.cpp
  src/trace/store/packing.cpp
  src/trace/store/sealed_reader.cpp
  src/trace/store/sealed_writer.cpp
  src/trace/store/store.cpp
  src/trace/store/trace_writer.cpp
)
plenum_layers(trace
  FOLDERS model output store record read query manage views sources diagnose races export report
  FOR_APPS diagnose/diagnose.hpp diagnose/finding.hpp export/export.hpp output/json_writer.hpp output/sink.hpp
           output/table.hpp output/text.hpp races/races.hpp read/locate.hpp read/trace.hpp report/report.hpp store/journal.hpp
           store/sealed_file.hpp views/views.hpp)
target_link_libraries(plenum_trace PUBLIC Plenum::base PRIVATE fmt::fmt Threads::Threads HDF5::HDF5 PkgConfig::libdeflate ${CMAKE_DL_LIBS})

if(PLENUM_BUILD_APPS OR PLENUM_HAS_PYTHON)
  include(analysis.cmake)
endif()
# Columns are scanned by loops of unknown length, which GCC vectorises at -O2 only when told.
target_compile_options(plenum_trace PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-ftree-vectorize>)
