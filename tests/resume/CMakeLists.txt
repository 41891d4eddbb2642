plenum_test(resume_test SOURCES launch.cpp state_test.cpp stops_test.cpp LIBRARIES plenum_sched_internal plenum_test_simulation)

plenum_executable(resume-scenario SOURCES scenario.cpp LIBRARIES Plenum::sched fmt::fmt)
plenum_c_executable(resume-steps-c steps.c Plenum::c)
plenum_fortran_executable(resume-steps-fortran steps.f90 Plenum::fortran)
plenum_test(resume_jobs SOURCES jobs_test.cpp LIBRARIES fmt::fmt
            DEPENDS resume-scenario resume-steps-c example-resume plenum-run plenum-ep plenum-uts plenum-matmul plenum-jacobi plenum-heat)

add_test(NAME lose_nodes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/lose_nodes.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${MPIEXEC_EXECUTABLE})
plenum_test_properties(lose_nodes 300)

if(NOT MPI_C_LIBRARIES MATCHES mpich)
  add_test(NAME time_limit COMMAND ${PROJECT_SOURCE_DIR}/scripts/slurm ${CMAKE_CURRENT_SOURCE_DIR}/time_limit.sh
                                   ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  plenum_test_properties(time_limit 600 long)
endif()

add_test(NAME snapshot_h5py COMMAND ${PLENUM_H5PY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/snapshot_test.py ${PROJECT_SOURCE_DIR})
