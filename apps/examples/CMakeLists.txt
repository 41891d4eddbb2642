plenum_executable(example-first SOURCES first.cpp LIBRARIES Plenum::sched)
plenum_executable(example-groups SOURCES groups.cpp LIBRARIES Plenum::dsm)
plenum_executable(example-tutorial SOURCES tutorial.cpp LIBRARIES Plenum::dsm)
plenum_executable(example-memory-model SOURCES memory_model.cpp LIBRARIES Plenum::dsm)
