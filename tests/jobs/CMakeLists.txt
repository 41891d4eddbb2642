plenum_executable(job-scenario SOURCES scenario.cpp LIBRARIES Plenum::dsm)
plenum_test(jobs SOURCES apps_test.cpp bad_input_test.cpp command_line_test.cpp leftovers_test.cpp
            stencil_and_fock_test.cpp
            LIBRARIES plenum_jacobi_stencil plenum_heat_kernel plenum_fock_kernel
            DEPENDS job-scenario plenum-heat plenum-fock plenum-ep plenum-jacobi plenum-gups plenum-trace example-first example-groups)

plenum_executable(job-silent SOURCES silent.cpp LIBRARIES plenum_sched_internal)
plenum_test(silence SOURCES silence_test.cpp DEPENDS job-silent plenum-run plenum-ep example-first)

plenum_layout(two_domains RANKS 2 OPTIONS servers=2,embed=true,cache=256MiB)
plenum_layout(two_ranks RANKS 2)

plenum_mpi_test(jobs_on_ranks SOURCES edge_cases_test.cpp litmus_test.cpp LIBRARIES Plenum::dsm
                ARGUMENTS --gtest_filter=-*TenThousand*)
# So many collective calls are slow with more ranks than cores.
set(many_arrays COMMAND jobs_on_ranks --gtest_filter=*TenThousand*)
plenum_mpi_test(many_arrays ${many_arrays} LAYOUTS one_domain two_domains)
plenum_mpi_test(many_arrays ${many_arrays} LAYOUTS servers tcp nodes LABELS long)

plenum_mpi_test(jobs_at_scale SOURCES scale_test.cpp LIBRARIES Plenum::dsm
                LAYOUTS two_ranks two_domains TIMEOUT 900 LABELS long)
set_property(TEST jobs_at_scale.two_ranks jobs_at_scale.two_domains PROPERTY RUN_SERIAL ON)

# Each app's status says whether it verified.
plenum_layout(one_rank RANKS 1)
plenum_layout(three_ranks RANKS 3)
plenum_layout(five_ranks RANKS 5)
set(layouts alone one_rank two_ranks three_ranks one_domain five_ranks servers tcp nodes)
plenum_mpi_test(ep COMMAND plenum-ep --class S LAYOUTS ${layouts})
plenum_mpi_test(jacobi COMMAND plenum-jacobi --size 301 --iterations 40 LAYOUTS ${layouts})
plenum_mpi_test(gups COMMAND plenum-gups --log-size 17 LAYOUTS alone three_ranks servers tcp nodes)
plenum_mpi_test(heat COMMAND plenum-heat --size 37 --steps 20 --threads 2 LAYOUTS five_ranks servers tcp nodes)
plenum_mpi_test(fock COMMAND plenum-fock --shells 9 --tile 7 --depth 1 --iterations 3 LAYOUTS alone three_ranks servers tcp nodes)
