plenum_test(sched_test
  SOURCES agency_test.cpp broker_test.cpp harbour.cpp layouts_test.cpp nonsense_test.cpp protocol_test.cpp task_log_test.cpp model/network.cpp
          model/world.cpp
  LIBRARIES plenum_sched_internal plenum_test_simulation)
target_include_directories(sched_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

if(PLENUM_SANITIZE MATCHES fuzzer)
  plenum_executable(sched_fuzzer SOURCES fuzzer.cpp harbour.cpp LIBRARIES plenum_sched_internal plenum_dsm_internal)
  target_include_directories(sched_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_options(sched_fuzzer PRIVATE -fsanitize=fuzzer)
endif()

plenum_mpi_test(pool_test SOURCES pool_test.cpp task_views_test.cpp LIBRARIES Plenum::sched LAYOUTS alone one_domain servers tcp)

plenum_layout(two_domains RANKS 2 OPTIONS servers=2,embed=true)
plenum_layout(two_ranks RANKS 2)
plenum_layout(sixteen_ranks RANKS 16 OPTIONS servers=2,embed=true)
plenum_mpi_test(pool_memory SOURCES memory_test.cpp LIBRARIES Plenum::sched
                ARGUMENTS --gtest_filter=*.results LAYOUTS sixteen_ranks)
foreach(case histogram reduction failures result view)
  plenum_mpi_test(pool_memory.${case} COMMAND pool_memory --gtest_filter=*.${case} LAYOUTS two_ranks two_domains)
endforeach()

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

if(BUILD_SHARED_LIBS)
  add_library(sched_wave_job MODULE late/kinds_job.cpp late/wave_job.cpp)
  plenum_compile_options(sched_wave_job)
  target_link_libraries(sched_wave_job PRIVATE Plenum::sched)
  plenum_executable(sched_grower SOURCES late/grower.cpp LIBRARIES Plenum::sched fmt::fmt)
  plenum_test(late_workers_test
    SOURCES late/joining_test.cpp late/late_workers_test.cpp
    LIBRARIES plenum_sched_internal plenum_dsm_internal OpenSSL::SSL
    DEPENDS sched_grower sched_wave_job plenum-worker plenum-primes plenum-trace
    TIMEOUT 300)
  foreach(target sched_grower late_workers_test)
    target_compile_definitions(${target} PRIVATE WAVE_PLUGIN="$<TARGET_FILE:sched_wave_job>")
  endforeach()

  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  set(scripts ${PROJECT_SOURCE_DIR}/scripts)
  add_test(NAME workers_anywhere COMMAND ${scripts}/launch --transport nodes ${scripts}/lib/nodes --run
                                         ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/late/anywhere_test.py)
  plenum_test_properties(workers_anywhere 600)
  set_property(TEST workers_anywhere PROPERTY ENVIRONMENT PLENUM_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
               MPIEXEC=${MPIEXEC_EXECUTABLE} WAVE_PLUGIN=$<TARGET_FILE:sched_wave_job>)
endif()
