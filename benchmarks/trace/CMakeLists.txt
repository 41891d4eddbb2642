pkg_check_modules(otf2 QUIET IMPORTED_TARGET otf2>=3)
if(otf2_FOUND)
  plenum_executable(bench-trace SOURCES events.cpp LIBRARIES plenum_trace_internal plenum_app_common PkgConfig::otf2)
endif()
