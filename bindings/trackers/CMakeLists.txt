# Libraries that stand between a program and what it calls. They are shared in any build, since they are preloaded, and
# link to nothing of Plenum's.
function(plenum_tracker name)
  add_library(plenum_${name} SHARED ${ARGN})
  plenum_compile_options(plenum_${name})
  target_include_directories(plenum_${name} PRIVATE . ${PROJECT_SOURCE_DIR}/libtrace/extension)
  target_link_libraries(plenum_${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(plenum_${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(plenum_${name} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endfunction()

plenum_tracker(mpi mpi/call.cpp mpi/collectives.cpp mpi/messages.cpp mpi/party.cpp)
add_library(Plenum::mpi ALIAS plenum_mpi)
target_link_libraries(plenum_mpi PUBLIC MPI::MPI_C)
target_compile_definitions(plenum_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
# It must come before MPI, and stay in a Fortran program, which names none of its functions.
target_link_options(plenum_mpi INTERFACE -Wl,--push-state,--no-as-needed $<TARGET_LINKER_FILE:Plenum::mpi> -Wl,--pop-state)

plenum_tracker(threads threads/openmp.cpp threads/order.cpp threads/posix.cpp threads/survey.cpp)

if(PLENUM_INSTALL)
  install(TARGETS plenum_mpi EXPORT PlenumTargets)
  install(TARGETS plenum_threads LIBRARY NAMELINK_SKIP)
endif()
