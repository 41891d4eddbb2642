add_library(plenum_test_simulation STATIC simulation/cluster.cpp simulation/fiber.cpp)
plenum_compile_options(plenum_test_simulation)
target_link_libraries(plenum_test_simulation PUBLIC plenum_dsm_internal plenum_test_support)

plenum_test(dsm_protocol
  SOURCES protocol/array_actions.cpp protocol/coherence_test.cpp protocol/growth_test.cpp protocol/loss_test.cpp protocol/mutex_test.cpp
          protocol/nonsense_test.cpp protocol/random_program.cpp protocol/traffic_test.cpp protocol/window_test.cpp protocol/vectors_test.cpp
  LIBRARIES plenum_test_simulation plenum_sched_internal rapidcheck)

plenum_test(dsm_units SOURCES units/geometry_test.cpp units/options_test.cpp units/ring_test.cpp
            LIBRARIES plenum_dsm_internal LABELS threads)

plenum_mpi_test(dsm_on_ranks
  SOURCES ranks/array_test.cpp ranks/group_test.cpp ranks/host_test.cpp ranks/misuse_test.cpp ranks/sync_test.cpp
          ranks/layout_test.cpp ranks/view_test.cpp
  LIBRARIES Plenum::dsm)

plenum_mpi_test(dsm_threads SOURCES ranks/threads_test.cpp LIBRARIES Plenum::sched
                ARGUMENTS --gtest_filter=Threads.* LABELS threads)
plenum_mpi_test(dsm_threads_funneled COMMAND dsm_threads --funneled --gtest_filter=Threads.*
                LAYOUTS one_domain servers LABELS threads)
plenum_mpi_test(dsm_threads_funneled COMMAND dsm_threads --funneled --gtest_filter=Funneled.* LAYOUTS tcp nodes)

plenum_mpi_test(memory_model_guide COMMAND example-memory-model LAYOUTS one_domain tcp)
