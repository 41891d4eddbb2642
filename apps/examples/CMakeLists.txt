plenum_executable(example-first SOURCES first.cpp LIBRARIES Plenum::sched)
plenum_executable(example-groups SOURCES groups.cpp LIBRARIES Plenum::dsm)
plenum_executable(example-tutorial SOURCES tutorial.cpp LIBRARIES Plenum::dsm)
plenum_executable(example-memory-model SOURCES memory_model.cpp LIBRARIES Plenum::dsm)
plenum_executable(example-restart SOURCES restart.cpp LIBRARIES Plenum::dsm)
plenum_executable(example-steps SOURCES steps.cpp LIBRARIES Plenum::dsm)
plenum_executable(example-resume SOURCES resume.cpp LIBRARIES Plenum::sched)

# One MPI program, before and after it adopts Plenum.
plenum_c_executable(collatz-before-c collatz/before.c MPI::MPI_C)
plenum_c_executable(collatz-after-c collatz/after.c Plenum::c)
plenum_executable(collatz-after-cpp SOURCES collatz/after.cpp LIBRARIES Plenum::sched)
plenum_fortran_executable(collatz-before-fortran collatz/before.f90)
plenum_fortran_executable(collatz-after-fortran collatz/after.f90 Plenum::fortran)

if(TARGET plenum_algebra)
  plenum_executable(example-conjugate-gradients SOURCES conjugate_gradients.cpp LIBRARIES Plenum::algebra)
endif()
