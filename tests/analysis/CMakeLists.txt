plenum_executable(plenum-synthesise SOURCES synthesise.cpp LIBRARIES plenum_trace_internal plenum_app_common)

plenum_test(analysis_test SOURCES diagnose_test.cpp output_test.cpp threads_test.cpp views_test.cpp wild_rows_test.cpp
            LIBRARIES plenum_analysis)

plenum_executable(plenum-faults SOURCES faults.cpp LIBRARIES Plenum::sched plenum_app_common)
plenum_test(analysis_jobs_test SOURCES jobs_test.cpp TIMEOUT 240
            DEPENDS plenum-faults plenum-trace plenum-jacobi plenum-ep plenum-matmul example-tutorial)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(part commands report)
  add_test(NAME analysis_${part} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${part}_test.py)
  plenum_test_properties(analysis_${part} "")
  set(has_otf2 $<IN_LIST:PLENUM_HAS_OTF2,$<TARGET_PROPERTY:plenum_analysis,INTERFACE_COMPILE_DEFINITIONS>>)
  set_tests_properties(analysis_${part} PROPERTIES
                       ENVIRONMENT "PLENUM_BIN=$<TARGET_FILE_DIR:plenum-trace>;PLENUM_HAS_OTF2=${has_otf2}")
endforeach()
