plenum_library(trace
  src/trace/model/catalog.cpp
  src/trace/model/event.cpp
  src/trace/model/event_table.cpp
  src/trace/model/settings.cpp
  src/trace/model/spelling.cpp
  src/trace/model/summary.cpp
  src/trace/model/wire.cpp
  src/trace/output/json_writer.cpp
  src/trace/output/sink.cpp
  src/trace/output/table.cpp
  src/trace/output/text.cpp
  src/trace/record/clock.cpp
  src/trace/record/recorder.cpp
  src/trace/record/ring.cpp
)
target_link_libraries(plenum_trace PRIVATE fmt::fmt Threads::Threads HDF5::HDF5 PkgConfig::libdeflate)
