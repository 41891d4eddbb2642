#pragma once

#include "base/buffer.hpp"
#include "dsm/common/job.hpp"
#include "dsm/service/journal.hpp"
#include "dsm/service/service.hpp"

#include <plenum/detail/core.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace plenum::dsm {

class Diversion;
class Session;
class Team;

/// A compute rank's line to a service in its domain's server, on behalf of one group. All of a rank's ports to one
/// service share one inbox. After the runtime has closed, calls throw UsageError. When a rank has failed and the job
/// does not survive, calls that wait throw RankLost within about a second.
class Port {
 public:
  Port(std::shared_ptr<detail::GroupCore> group, ServiceId);
  /// A guest's port, which has no group to ask about.
  Port(std::shared_ptr<Session> guest, ServiceId);
  /// The same rank's or guest's port to another service.
  Port(const Port& other, ServiceId service) : Port(other) { service_ = service; }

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

  /// What some recorded objects are in this launch.
  struct Resolution {
    Blob objects;  ///< for Journal::replay()
    std::vector<std::shared_ptr<void>> handles;
  };
  /// Whether the servers have a Journal.
  bool keeps_state() const;
  /// Names the group's next piece of recorded work.
  WorkName next_work_name();
  /// The logical time of this rank's last collective call.
  std::uint64_t stamp() const;
  /// Of this rank's objects, sorted.
  std::vector<Namesake> namesakes() const;
  /// Finds the objects, and gives the variables their values. Throws UsageError if one is missing, or differs.
  Resolution resolve(const std::vector<StoredObject>&);

  /// Sends without waiting for an answer. It waits only while the queue to the server is full.
  void send(Bytes message);
  /// The next message if one has come. It takes a few nanoseconds if none has.
  std::optional<Buffer> poll();
  /// Waits for the next message.
  Buffer receive();
  std::optional<Buffer> receive(Clock::time_point deadline);
  /// Collective work takes one thread at a time. This one has its turn for as long as it keeps the result. It is a
  /// UsageError if another thread has it, and one with the text `if_nested` if this one has.
  std::shared_ptr<void> take_turn(std::string_view if_nested);

  Clock::time_point now() const;

  /// Hands this rank's earlier array writes to its server, ahead of anything that it sends later. It is a UsageError
  /// while a writable view is open, since `call` would leave unclear whose stores those are.
  void publish(const std::string& call);
  /// A barrier of the members that have not left. All get a UsageError if they differ on the call.
  void meet(const std::string& call);
  /// Returns once this rank's writes are visible everywhere.
  void release();
  /// For when a message has said that other ranks' writes are visible.
  void acquire();
  /// As Runtime's calls.
  std::shared_ptr<detail::ArrayCore> open_array(std::string_view path, const detail::Type&, std::size_t dimensions);
  std::shared_ptr<detail::VariableCore> open_variable(std::string_view path, const detail::Type&);
  Scratch& scratch();
  /// This rank's recorder, or null if the job is not traced.
  trace::Recorder* recorder();

  /// Between these two calls the rank's array writes are diverted, and a collective call or an array write under a
  /// mutex is a UsageError.
  void divert(Diversion&);
  void restore() noexcept;

 private:
  void check_open() const;

  std::shared_ptr<Team> team_;
  std::shared_ptr<Session> owner_;
  Session& session_;
  ServiceId service_;
};

}  // namespace plenum::dsm
