plenum_test(trace_test
  SOURCES exchange_test.cpp post_test.cpp reader_test.cpp recorder_test.cpp settings_test.cpp sites_test.cpp
          store_test.cpp
  LIBRARIES plenum_trace_internal Threads::Threads
  LABELS threads
)

plenum_executable(traced-job SOURCES traced_job.cpp LIBRARIES Plenum::sched plenum_app_common)
plenum_test(trace_jobs
  SOURCES churn_test.cpp fault_test.cpp format_test.cpp job_test.cpp threads_test.cpp
  LIBRARIES plenum_trace_internal
  DEPENDS traced-job plenum-trace plenum-run
  TIMEOUT 240
)
# The distribution's h5py belongs to the distribution's Python, whatever is first on the PATH.
find_program(PLENUM_H5PY_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python that has h5py")
target_compile_definitions(trace_jobs PRIVATE PLENUM_PYTHON="${PLENUM_H5PY_PYTHON}")

set_tests_properties(trace_jobs PROPERTIES ENVIRONMENT GTEST_FILTER=-KilledAtRandom.*)
add_test(NAME trace_kills COMMAND trace_jobs --gtest_filter=KilledAtRandom.*
                                             --gtest_shuffle --gtest_random_seed=1 --gtest_repeat=50)
plenum_test_properties(trace_kills 600 long)
