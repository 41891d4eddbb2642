plenum_library(dsm
  src/dsm/array/arithmetic.cpp
  src/dsm/array/geometry.cpp
  src/dsm/memory/heap.cpp
  src/dsm/memory/shared_segment.cpp
  src/dsm/options/parser.cpp
  src/dsm/options/settings.cpp
  src/dsm/protocol/descriptor.cpp
  src/dsm/rank/array_client.cpp
  src/dsm/rank/array_reads.cpp
  src/dsm/rank/array_views.cpp
  src/dsm/rank/array_writes.cpp
  src/dsm/rank/meeting.cpp
  src/dsm/rank/mutex_client.cpp
  src/dsm/rank/search.cpp
  src/dsm/rank/session.cpp
  src/dsm/rank/shadow.cpp
  src/dsm/rank/team.cpp
  src/dsm/rank/team_objects.cpp
  src/dsm/rank/team_split.cpp
  src/dsm/rank/variable_client.cpp
  src/dsm/runtime/communicator.cpp
  src/dsm/runtime/doorbell.cpp
  src/dsm/runtime/launcher.cpp
  src/dsm/runtime/liveness.cpp
  src/dsm/runtime/placement.cpp
  src/dsm/runtime/process.cpp
  src/dsm/runtime/run.cpp
  src/dsm/runtime/runtime.cpp
  src/dsm/runtime/shared_link.cpp
  src/dsm/runtime/station.cpp
  src/dsm/runtime/supervisor.cpp
  src/dsm/runtime/topology.cpp
  src/dsm/runtime/transport.cpp
  src/dsm/server/cache.cpp
  src/dsm/server/copies.cpp
  src/dsm/server/fence.cpp
  src/dsm/server/homes.cpp
  src/dsm/server/meetings.cpp
  src/dsm/server/membership.cpp
  src/dsm/server/mutexes.cpp
  src/dsm/server/objects.cpp
  src/dsm/server/refresh.cpp
  src/dsm/server/server.cpp
  src/dsm/server/services.cpp
  src/dsm/server/tokens.cpp
  src/dsm/server/variables.cpp
  src/dsm/service/port.cpp
  src/dsm/service/service.cpp
)
target_compile_definitions(plenum_dsm PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(plenum_dsm PUBLIC Plenum::trace MPI::MPI_C Boost::serialization
                                 PRIVATE fmt::fmt Threads::Threads PkgConfig::hwloc)
target_include_directories(plenum_dsm PRIVATE ${PROJECT_SOURCE_DIR}/libtrace/src)
target_link_libraries(plenum_dsm_internal INTERFACE plenum_trace_internal)
