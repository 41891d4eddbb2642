plenum_test(trace_test
  SOURCES exchange_test.cpp post_test.cpp reader_test.cpp recorder_test.cpp settings_test.cpp store_test.cpp
  LIBRARIES plenum_trace_internal Threads::Threads
  LABELS threads
)
