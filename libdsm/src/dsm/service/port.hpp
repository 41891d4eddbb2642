#pragma once

#include "dsm/base/buffer.hpp"
#include "dsm/base/job.hpp"
#include "dsm/service/service.hpp"

#include <plenum/detail/core.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace plenum::dsm {

class Session;
class Team;

/// The array writes of the tasks that a rank has run since it last handed them over.
struct HeldWrites {
  /// Starts a task, which reads its own writes but not those of the tasks before it.
  void begin_task() {
    task_start = log.size();
    ++serial;
  }
  /// Forgets the writes of the current task.
  void discard_task() {
    log.truncate(task_start);
    ++serial;
  }

  Buffer log;  ///< for ServiceHost::apply; clear it between tasks, once it is sent
  std::size_t task_start = 0;
  std::uint64_t serial = 1;
};

/// A compute rank's line to a service in its domain's server, on behalf of one group. All of a rank's ports to one
/// service share one inbox. After the runtime has closed, calls throw UsageError. When a rank has failed and the job
/// does not survive, calls that wait throw RankLost within about a second.
class Port {
 public:
  Port(std::shared_ptr<detail::GroupCore> group, ServiceId);
  /// A guest's port, which has no group to ask about.
  Port(std::shared_ptr<Session> guest, ServiceId);

  const Job& job() const;
  Peer self() const;
  /// The members' ranks in the world group, in the group's order.
  const std::vector<int>& members() const;
  const std::string& group_path() const;
  /// The same on every member, and unique in the job.
  std::uint64_t group_id() const;
  /// 0, 1, 2, ... over all ports of this group on this rank: members that make the same calls count alike.
  std::uint64_t next_serial();

  /// Says that guests may join the work that the group now begins, and so may write what this rank waits for.
  void expect_guests(bool may_come);
  /// Ends that work. By it the members have made up for any that was lost before it got here too.
  void pass_milestone(std::uint64_t serial);

  /// Sends without waiting for an answer. It waits only while the queue to the server is full.
  void send(Bytes message);
  /// The next message if one has come. It takes a few nanoseconds if none has.
  std::optional<Buffer> poll();
  /// Waits for the next message.
  Buffer receive();
  std::optional<Buffer> receive(Clock::time_point deadline);
  /// State that the service's client keeps for as long as this rank's runtime lives; empty at first.
  std::shared_ptr<void>& client_state();

  /// Hands this rank's earlier array writes to its server, ahead of anything that it sends later.
  void publish();
  /// As Runtime's calls.
  std::shared_ptr<detail::ArrayCore> open_array(std::string_view path, const detail::Type&, std::size_t dimensions);
  std::shared_ptr<detail::VariableCore> open_variable(std::string_view path, const detail::Type&);
  Scratch& scratch();
  /// This rank's recorder, or null if the job is not traced.
  trace::Recorder* recorder();

  /// Between these two calls the rank runs tasks: its array writes go to held_writes(), and a collective call or an
  /// array write under a mutex is a UsageError. enter_tasks throws one if the rank is in a task already.
  void enter_tasks();
  void leave_tasks() noexcept;
  bool in_tasks() const;
  HeldWrites& held_writes();

 private:
  void check_open() const;

  std::shared_ptr<Team> team_;
  std::shared_ptr<Session> owner_;
  Session& session_;
  ServiceId service_;
};

}  // namespace plenum::dsm
