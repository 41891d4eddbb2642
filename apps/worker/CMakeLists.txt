plenum_app(plenum-worker
  SOURCES daemon.cpp main.cpp offer.cpp
  LIBRARIES plenum_farm_relay plenum_sched_internal plenum_dsm_internal Threads::Threads)
