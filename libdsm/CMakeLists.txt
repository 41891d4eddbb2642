plenum_library(dsm
  src/dsm/array/arithmetic.cpp
  src/dsm/array/boxes.cpp
  src/dsm/array/descriptor.cpp
  src/dsm/array/elements.cpp
  src/dsm/array/geometry.cpp
  src/dsm/array/overlay.cpp
  src/dsm/array/shares.cpp
  src/dsm/checkpoint/capture.cpp
  src/dsm/checkpoint/checkpoint.cpp
  src/dsm/checkpoint/outline.cpp
  src/dsm/checkpoint/part.cpp
  src/dsm/files/attributes.cpp
  src/dsm/files/checksum.cpp
  src/dsm/files/crew.cpp
  src/dsm/files/draft.cpp
  src/dsm/files/encoding.cpp
  src/dsm/files/format.cpp
  src/dsm/files/heritage.cpp
  src/dsm/files/item.cpp
  src/dsm/files/load.cpp
  src/dsm/files/numbers.cpp
  src/dsm/files/parts.cpp
  src/dsm/files/references.cpp
  src/dsm/files/save.cpp
  src/dsm/files/skeleton.cpp
  src/dsm/files/source.cpp
  src/dsm/keeper/intake.cpp
  src/dsm/keeper/keeper.cpp
  src/dsm/keeper/mirror.cpp
  src/dsm/keeper/pacer.cpp
  src/dsm/keeper/records.cpp
  src/dsm/keeper/replays.cpp
  src/dsm/keeper/shelf.cpp
  src/dsm/keeper/snapshots.cpp
  src/dsm/memory/ceilings.cpp
  src/dsm/memory/heap.cpp
  src/dsm/memory/shared_segment.cpp
  src/dsm/options/settings.cpp
  src/dsm/options/trace_options.cpp
  src/dsm/port/guest.cpp
  src/dsm/port/member.cpp
  src/dsm/port/port.cpp
  src/dsm/port/port_records.cpp
  src/dsm/port/window.cpp
  src/dsm/port/window_writer.cpp
  src/dsm/rank/cache/halos.cpp
  src/dsm/rank/cache/hints.cpp
  src/dsm/rank/cache/mirror.cpp
  src/dsm/rank/cache/paged_read.cpp
  src/dsm/rank/cache/pins.cpp
  src/dsm/rank/cache/reader.cpp
  src/dsm/rank/line/line.cpp
  src/dsm/rank/objects/array_client.cpp
  src/dsm/rank/objects/array_views.cpp
  src/dsm/rank/objects/butterfly.cpp
  src/dsm/rank/objects/canvas.cpp
  src/dsm/rank/objects/early_get.cpp
  src/dsm/rank/objects/in_place_view.cpp
  src/dsm/rank/objects/meeting.cpp
  src/dsm/rank/objects/mutex_client.cpp
  src/dsm/rank/objects/private_view.cpp
  src/dsm/rank/objects/search.cpp
  src/dsm/rank/objects/sieve.cpp
  src/dsm/rank/objects/team.cpp
  src/dsm/rank/objects/team_objects.cpp
  src/dsm/rank/objects/team_split.cpp
  src/dsm/rank/objects/team_values.cpp
  src/dsm/rank/objects/variable_client.cpp
  src/dsm/rank/objects/watched_views.cpp
  src/dsm/rank/region/region.cpp
  src/dsm/rank/region/writer.cpp
  src/dsm/rank/session/detour.cpp
  src/dsm/rank/session/releases.cpp
  src/dsm/rank/session/session.cpp
  src/dsm/rank/thread/threads.cpp
  src/dsm/resuming/inquest.cpp
  src/dsm/resuming/lanes.cpp
  src/dsm/resuming/last_call.cpp
  src/dsm/resuming/surroundings.cpp
  src/dsm/resuming/tenancy.cpp
  src/dsm/runtime/crash_witness.cpp
  src/dsm/runtime/doorbell.cpp
  src/dsm/runtime/endings.cpp
  src/dsm/runtime/launcher.cpp
  src/dsm/runtime/liveness.cpp
  src/dsm/runtime/process.cpp
  src/dsm/runtime/run.cpp
  src/dsm/runtime/runtime.cpp
  src/dsm/runtime/shared_link.cpp
  src/dsm/runtime/station.cpp
  src/dsm/runtime/supervisor.cpp
  src/dsm/runtime/tracing.cpp
  src/dsm/runtime/transport.cpp
  src/dsm/server/cache.cpp
  src/dsm/server/copies.cpp
  src/dsm/server/customs.cpp
  src/dsm/server/faces.cpp
  src/dsm/server/fence.cpp
  src/dsm/server/homes.cpp
  src/dsm/server/losses.cpp
  src/dsm/server/meetings.cpp
  src/dsm/server/membership.cpp
  src/dsm/server/mutexes.cpp
  src/dsm/server/objects.cpp
  src/dsm/server/relays.cpp
  src/dsm/server/server.cpp
  src/dsm/server/services.cpp
  src/dsm/server/stalls.cpp
  src/dsm/server/twins.cpp
  src/dsm/server/variables.cpp
  src/dsm/server/watchers.cpp
  src/dsm/service/service.cpp
  src/dsm/startup/communicator.cpp
  src/dsm/startup/handover.cpp
  src/dsm/startup/machine.cpp
  src/dsm/startup/placement.cpp
  src/dsm/startup/roles_table.cpp
  src/dsm/startup/topology.cpp
  src/dsm/store/archive.cpp
  src/dsm/store/choice.cpp
  src/dsm/store/contents.cpp
  src/dsm/store/disk.cpp
  src/dsm/store/frames.cpp
  src/dsm/store/heritage.cpp
  src/dsm/store/names.cpp
  src/dsm/store/positions.cpp
  src/dsm/store/scribe.cpp
  src/dsm/store/survey.cpp
  src/dsm/store/writes.cpp
  src/dsm/tracing/alignment.cpp
  src/dsm/tracing/courier.cpp
  src/dsm/tracing/plan.cpp
  src/dsm/tracing/program_calls.cpp
  src/dsm/tracing/trace_roles.cpp
)
# Before version 14, GCC vectorises a loop of unknown length only at this level.
set_source_files_properties(src/dsm/array/arithmetic.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
plenum_layers(dsm
  FOLDERS common memory array service store keeper protocol server
          rank/line rank/thread rank/session rank/region rank/cache rank/objects
          algebra port files checkpoint options startup resuming tracing runtime
  FOR_APPS startup/machine.hpp)
target_compile_definitions(plenum_dsm PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(plenum_dsm PUBLIC Plenum::trace MPI::MPI_C Boost::serialization
                                 PRIVATE fmt::fmt Threads::Threads PkgConfig::hwloc HDF5::HDF5 PkgConfig::libdeflate rt ${CMAKE_DL_LIBS})

# A library of its own, so that only the programs which use it need BLAS.
set(BLA_SIZEOF_INTEGER 4)
find_package(BLAS)
if(NOT BLAS_FOUND)
  message(STATUS "No BLAS was found, so Plenum::algebra is not built")
  return()
endif()
set(PLENUM_BLAS_LIBRARIES ${BLAS_LINKER_FLAGS} ${BLAS_LIBRARIES} PARENT_SCOPE)
set(sources access binned_sum blas dot elementwise kernels multiply operand operation product sweep transpose)
list(TRANSFORM sources REPLACE ".+" "src/dsm/algebra/\\0.cpp")
plenum_library(algebra ${sources})
add_dependencies(plenum_algebra plenum_dsm_layers)
# Every element must be rounded alike, whichever loop or lane it falls to.
target_compile_options(plenum_algebra PRIVATE -ffp-contract=off -fno-fast-math)
set_source_files_properties(src/dsm/algebra/binned_sum.cpp src/dsm/algebra/dot.cpp src/dsm/algebra/kernels.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
target_link_libraries(plenum_algebra PUBLIC Plenum::dsm PRIVATE BLAS::BLAS fmt::fmt)
