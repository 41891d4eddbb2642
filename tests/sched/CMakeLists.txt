plenum_test(sched_test
  SOURCES broker_test.cpp protocol_test.cpp model/network.cpp model/world.cpp
  LIBRARIES plenum_sched_internal)
target_include_directories(sched_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

plenum_mpi_test(pool_test SOURCES pool_test.cpp LIBRARIES Plenum::sched LAYOUTS alone one_domain servers tcp)

plenum_executable(sched_victim SOURCES victim.cpp LIBRARIES Plenum::sched fmt::fmt)
plenum_test(sched_jobs_test
  SOURCES apps_test.cpp fault_test.cpp
  LIBRARIES fmt::fmt
  DEPENDS sched_victim plenum-run plenum-uts plenum-matmul
  TIMEOUT 300)
if(TARGET plenum-sim)
  target_sources(sched_jobs_test PRIVATE sim_test.cpp)
  add_dependencies(sched_jobs_test plenum-sim)
endif()
