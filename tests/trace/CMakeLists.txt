plenum_test(trace_test
  SOURCES reader_test.cpp
  LIBRARIES plenum_trace_internal
)
