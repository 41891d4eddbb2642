if(TARGET plenum_python)
  plenum_executable(bench-python-peer SOURCES peer.cpp LIBRARIES plenum_bench_harness Plenum::dsm)
endif()
