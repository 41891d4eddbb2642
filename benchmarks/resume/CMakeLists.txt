plenum_executable(bench-resume SOURCES main.cpp LIBRARIES Plenum::sched fmt::fmt)
target_include_directories(bench-resume PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks)
