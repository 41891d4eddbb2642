#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "trace/model/settings.hpp"
#include "trace/record/recorder.hpp"

namespace plenum::dsm {

/// One process's roles. A field is -1 where the process has no such role.
struct TraceRoles {
  std::int32_t node = 0;
  std::int32_t compute_rank = -1;  // in the world group
  std::int32_t domain = -1;        // that it computes in or serves
  std::int32_t serves = -1;        // the domain whose server it hosts
  std::int32_t manages = -1;       // the manager that it hosts, numbered from 0; it must run a station
  std::int32_t reports_to = -1;    // the manager of its domain, on any node
};

/// One process's part in tracing: its rings, and the thread of its manager or relay if it hosts one.
class TraceSession {
 public:
  /// Collective over every process of the job, before any station runs. All throw if a manager cannot write.
  TraceSession(MPI_Comm comm, const trace::Settings& settings, const TraceRoles& roles);
  ~TraceSession();

  /// Call each on the thread that will record. The recorder must be closed before the session is destroyed.
  void attach_compute(trace::Recorder& recorder);
  void attach_server(trace::Recorder& recorder);

  /// Stations stamp each message with clock().now(), and observe() the stamp on arrival.
  trace::RunClock& clock();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace plenum::dsm
