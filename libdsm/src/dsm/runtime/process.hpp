#pragma once

#include "dsm/port/guest.hpp"
#include "dsm/rank/objects/team.hpp"
#include "dsm/resuming/last_call.hpp"
#include "dsm/resuming/tenancy.hpp"
#include "dsm/runtime/shared_link.hpp"
#include "dsm/startup/placement.hpp"
#include "dsm/tracing/program_calls.hpp"

namespace plenum::dsm {

class Topology;
class TraceRoles;

/// One process's part in a job, in whichever roles it has.
class Process {
 public:
  /// Collective. If it throws, it throws on every rank.
  Process(MPI_Comm, std::string_view options, Supervisor, base::Descriptor nursery = start_nursery());
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  bool computes() const { return role_.computes(); }
  const Job& job() const { return *job_; }
  /// These throw UsageError on a rank that does not compute.
  const std::shared_ptr<Session>& session() const;
  std::shared_ptr<Team> world() const;
  /// Null if the job is not traced.
  const TraceRoles* tracing() const { return tracing_.get(); }

  /// Tells the job that this compute rank leaves, unless it has, and does not wait.
  void leave(message::Depart);
  /// Waits until the job is over, or the deadline. A rank that was set aside does its work in here.
  bool await_end(Clock::time_point deadline = Clock::time_point::max());
  /// Leaves if need be, waits for the end, and lets go of MPI and all threads.
  void close();

  /// The exit status that the job's failures call for, and the first of them.
  int status() const { return control_ ? control_->board().status.load() : 0; }
  std::string failure() const { return control_ && control_->board().doomed ? control_->board().reason.data() : ""; }
  bool any_lost() const { return control_ && control_->board().any_lost; }
  bool is_supervised() const { return supervisor_.active; }
  bool is_closed() const { return closed_; }

  /// Of the attribute that closes this at MPI_Finalize.
  int finalize_key = MPI_KEYVAL_INVALID;

 private:
  void open_domain(const Communicator&, const Placement&);
  void start_server(Communicator servers, const Placement&, const Topology&, const Limits&, Reception);

  const Supervisor supervisor_;
  Role role_;
  std::shared_ptr<const Job> job_;
  std::unique_ptr<TraceRoles> tracing_;  // outlives the recorders
  std::optional<Control> control_;
  std::unique_ptr<Tenancy> tenancy_;
  std::optional<LastCall> last_call_;
  std::shared_ptr<Station> station_;
  std::jthread server_thread_;
  std::optional<Pulse> pulse_;
  std::shared_ptr<Session> session_;
  SharedLink* link_ = nullptr;
  std::shared_ptr<Team> world_;
  std::optional<ProgramCalls> program_calls_;
  bool closed_ = false;
};

/// The value of PLENUM_OPTIONS.
std::string environment_options();

}  // namespace plenum::dsm
