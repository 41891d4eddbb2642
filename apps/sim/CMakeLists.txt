pkg_check_modules(simgrid IMPORTED_TARGET simgrid>=3.30)
if(NOT simgrid_FOUND)
  message(STATUS "SimGrid was not found, so plenum-sim is not built")
  return()
endif()
plenum_app(plenum-sim
  SOURCES experiment.cpp main.cpp platform.cpp simulation.cpp
  LIBRARIES plenum_sched_internal PkgConfig::simgrid)
