plenum_library(armci
  src/armci/allocations.cpp
  src/armci/calls/collectives.cpp
  src/armci/calls/completion.cpp
  src/armci/calls/group_calls.cpp
  src/armci/calls/locking.cpp
  src/armci/calls/memory.cpp
  src/armci/calls/messages.cpp
  src/armci/calls/scalars.cpp
  src/armci/calls/setup.cpp
  src/armci/calls/transfer_calls.cpp
  src/armci/ga_names.cpp
  src/armci/groups.cpp
  src/armci/library.cpp
  src/armci/mutex_set.cpp
  src/armci/pending.cpp
  src/armci/reductions.cpp
  src/armci/strides.cpp
  src/armci/thread_level.cpp
  src/armci/transfers.cpp
)
plenum_layers(armci FOLDERS . calls)
target_include_directories(plenum_armci PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include/plenum/armci>)
target_link_libraries(plenum_armci PUBLIC MPI::MPI_C PRIVATE Plenum::dsm fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(plenum_armci INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
set_property(TARGET plenum_armci PROPERTY INTERFACE_COMPILE_FEATURES c_std_99)

if(PLENUM_INSTALL)
  target_include_directories(plenum_armci INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/plenum/armci>)
  configure_file(InstallPlainNames.cmake.in InstallPlainNames.cmake @ONLY)
  install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/InstallPlainNames.cmake)
endif()
