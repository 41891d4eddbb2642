plenum_executable(plenum-synthesise SOURCES scenes.cpp synthesise.cpp LIBRARIES plenum_trace_internal plenum_app_common)

plenum_test(analysis_test SOURCES diagnose_test.cpp explain_test.cpp output_test.cpp threads_test.cpp views_test.cpp wild_rows_test.cpp
            LIBRARIES plenum_analysis)

plenum_executable(plenum-faults SOURCES faults.cpp programs.cpp LIBRARIES Plenum::mpi Plenum::sched plenum_app_common)
target_compile_options(plenum-faults PRIVATE -g1)
plenum_test(analysis_jobs_test SOURCES jobs_test.cpp TIMEOUT 240
            DEPENDS plenum-faults plenum-trace plenum-jacobi plenum-ep plenum-matmul plenum-heat plenum-fock example-tutorial)

plenum_executable(play-scripts SOURCES play_scripts.cpp scripts.cpp LIBRARIES Plenum::sched)
plenum_test(races_test SOURCES races_test.cpp scripts.cpp LIBRARIES plenum_analysis TIMEOUT 240
            DEPENDS play-scripts plenum-run)
find_package(OpenMP)
plenum_executable(racy SOURCES racy.cpp LIBRARIES Plenum::sched $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
target_compile_options(racy PRIVATE -g -O0 -Wno-unknown-pragmas)
plenum_c_executable(racy-c racy.c Plenum::c)
target_compile_options(racy-c PRIVATE -g)
plenum_fortran_executable(racy-fortran racy.f90 Plenum::mpi Plenum::fortran)
if(TARGET racy-fortran)
  target_compile_options(racy-fortran PRIVATE -g)
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(part commands exact report)
  add_test(NAME analysis_${part} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${part}_test.py)
  plenum_test_properties(analysis_${part} 240)
  set(has_otf2 $<IN_LIST:PLENUM_HAS_OTF2,$<TARGET_PROPERTY:plenum_analysis,INTERFACE_COMPILE_DEFINITIONS>>)
  set_tests_properties(analysis_${part} PROPERTIES
                       ENVIRONMENT "PLENUM_BIN=$<TARGET_FILE_DIR:plenum-trace>;PLENUM_HAS_OTF2=${has_otf2}")
endforeach()
