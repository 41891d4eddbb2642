plenum_app(plenum-trace
  SOURCES
    main.cpp
  LIBRARIES plenum_trace_internal
)
