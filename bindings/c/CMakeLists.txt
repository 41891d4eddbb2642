plenum_library(c
  src/c/arguments.cpp
  src/c/arrays.cpp
  src/c/errors.cpp
  src/c/files.cpp
  src/c/groups.cpp
  src/c/handles.cpp
  src/c/mutexes.cpp
  src/c/patches.cpp
  src/c/pool.cpp
  src/c/runtime.cpp
  src/c/task.cpp
  src/c/variables.cpp
)
plenum_layers(c FOLDERS .)
target_link_libraries(plenum_c PUBLIC MPI::MPI_C PRIVATE Plenum::sched fmt::fmt)
target_compile_definitions(plenum_c INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
set_property(TARGET plenum_c PROPERTY INTERFACE_COMPILE_FEATURES c_std_99)

if(TARGET plenum_algebra)
  plenum_library(c_algebra src/c/algebra.cpp)
  target_link_libraries(plenum_c_algebra PUBLIC Plenum::c PRIVATE Plenum::algebra)
  set_property(TARGET plenum_c_algebra PROPERTY INTERFACE_COMPILE_FEATURES c_std_99)
endif()
