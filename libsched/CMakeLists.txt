plenum_library(sched
  src/sched/broker/agency.cpp
  src/sched/broker/broker.cpp
  src/sched/broker/chronicle.cpp
  src/sched/broker/dispatch.cpp
  src/sched/broker/guests.cpp
  src/sched/broker/hand_over.cpp
  src/sched/broker/ledger.cpp
  src/sched/broker/note.cpp
  src/sched/broker/outflow.cpp
  src/sched/broker/policy.cpp
  src/sched/broker/provisioner.cpp
  src/sched/broker/range_set.cpp
  src/sched/broker/recording.cpp
  src/sched/broker/reissue.cpp
  src/sched/broker/results.cpp
  src/sched/broker/run.cpp
  src/sched/broker/stores.cpp
  src/sched/broker/suspects.cpp
  src/sched/gate/exchange.cpp
  src/sched/gate/gate.cpp
  src/sched/gate/scout.cpp
  src/sched/gate/switchboard.cpp
  src/sched/late/channel.cpp
  src/sched/late/dialler.cpp
  src/sched/late/keeper.cpp
  src/sched/late/late_worker.cpp
  src/sched/late/named_jobs.cpp
  src/sched/late/nursery.cpp
  src/sched/late/registry.cpp
  src/sched/late/reporter.cpp
  src/sched/late/stint.cpp
  src/sched/late/student.cpp
  src/sched/link/frames.cpp
  src/sched/link/network.cpp
  src/sched/link/record.cpp
  src/sched/link/ticket.cpp
  src/sched/link/tls.cpp
  src/sched/pool.cpp
  src/sched/protocol/failure_log.cpp
  src/sched/protocol/settings.cpp
  src/sched/protocol/wire.cpp
  src/sched/results.cpp
  src/sched/server/station.cpp
  src/sched/worker/agenda.cpp
  src/sched/worker/bindings.cpp
  src/sched/worker/loop.cpp
  src/sched/worker/task_log.cpp
  src/sched/worker/worker.cpp
)
# Asio takes longer to compile than all the rest.
set_source_files_properties(src/sched/link/network.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
plenum_layers(sched
  FOLDERS protocol broker worker link late gate server .
  FOR_APPS broker/broker.hpp late/keeper.hpp late/nursery.hpp late/registry.hpp late/terms.hpp protocol/settings.hpp worker/agenda.hpp)
target_compile_definitions(plenum_sched PRIVATE PLENUM_SCHED_VERSION="${PROJECT_VERSION}")
target_link_libraries(plenum_sched PUBLIC Plenum::dsm PRIVATE fmt::fmt Threads::Threads OpenSSL::SSL ${CMAKE_DL_LIBS})
