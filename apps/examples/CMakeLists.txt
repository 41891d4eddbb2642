plenum_executable(example-first SOURCES first.cpp LIBRARIES Plenum::sched)
plenum_executable(example-groups SOURCES groups.cpp LIBRARIES Plenum::dsm)
