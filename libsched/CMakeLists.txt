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
  src/sched/late/channel.cpp
  src/sched/late/child.cpp
  src/sched/late/gate.cpp
  src/sched/late/late_worker.cpp
  src/sched/late/named_jobs.cpp
  src/sched/late/recruits.cpp
  src/sched/late/registry.cpp
  src/sched/late/scout.cpp
  src/sched/late/socket_watch.cpp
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
plenum_layers(sched
  FOLDERS protocol broker worker late server .
  FOR_APPS broker/broker.hpp late/channel.hpp late/child.hpp late/late_worker.hpp late/named_jobs.hpp late/registry.hpp
           protocol/settings.hpp worker/agenda.hpp)
target_compile_definitions(plenum_sched PRIVATE PLENUM_SCHED_VERSION="${PROJECT_VERSION}")
target_link_libraries(plenum_sched PUBLIC Plenum::dsm PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
