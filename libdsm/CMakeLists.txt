plenum_library(dsm
  src/dsm/options/parser.cpp
  src/dsm/service/service.cpp
)
target_compile_definitions(plenum_dsm PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(plenum_dsm PUBLIC Plenum::trace MPI::MPI_C Boost::serialization
                                 PRIVATE fmt::fmt Threads::Threads PkgConfig::hwloc)
target_include_directories(plenum_dsm PRIVATE ${PROJECT_SOURCE_DIR}/libtrace/src)
target_link_libraries(plenum_dsm_internal INTERFACE plenum_trace_internal)
