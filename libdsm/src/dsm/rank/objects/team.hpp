#pragma once

#include "dsm/rank/objects/meeting.hpp"
#include "dsm/rank/objects/object_client.hpp"

#include <optional>

namespace plenum::dsm {

class Trays;
class WindowClient;

/// What gives a group's work the same names in every launch of a program. Its survivors share it.
struct Lineage {
  std::string name{};
  std::uint64_t step = 0, works = 0, splits = 0;  ///< the counts are within the step
};

/// A rank's side of a group.
class Team final : public detail::GroupCore, public std::enable_shared_from_this<Team> {
 public:
  static constexpr std::size_t longest_path = message::Lookup::longest_path;

  /// Tells the server. No one may meet in the group until every member has done so.
  /// `prefix` begins the path of each object: "" in the world, or else like "ocean/north/".
  Team(std::shared_ptr<Session>, GroupId, std::string prefix, std::vector<int> members);
  ~Team() override;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  /// The group of all ranks. Servers know it from the start, so the members need not wait for each other.
  static std::shared_ptr<Team> world(std::shared_ptr<Session>);

  int rank() const override { return rank_; }
  int size() const override { return static_cast<int>(members_.size()); }
  int comm() override;
  void barrier() override;
  // team_values.cpp
  void allreduce(const detail::Type&, void* value, Op) override;
  void allreduce(const detail::Type&, void* values, std::size_t count, Op) override;
  void broadcast(const detail::Type&, void* values, std::size_t count, int root) override;
  std::vector<std::byte> broadcast(const detail::Type&, Bytes value, int root) override;
  /// Each member's value, in order.
  std::vector<Buffer> allgather(const std::string& text, Bytes value);
  // team_split.cpp
  std::shared_ptr<detail::GroupCore> split(std::string_view name) override;
  std::shared_ptr<detail::GroupCore> split(Locality) override;
  std::shared_ptr<detail::GroupCore> survivors() override;
  // team_objects.cpp
  std::shared_ptr<detail::ArrayCore> array(std::string_view name, const detail::ArraySpec&) override;
  std::shared_ptr<detail::VariableCore> variable(std::string_view name, const detail::Type&, Bytes initial) override;
  std::shared_ptr<detail::MutexCore> mutex(std::string_view name) override;
  std::shared_ptr<WindowClient> create_window(std::string_view name, const detail::ArraySpec&);

  Session& session() const { return *session_; }
  GroupId id() const { return id_; }
  const std::string& path() const { return path_; }
  const std::vector<int>& members() const { return members_; }
  std::uint64_t next_serial() { return serial_++; }
  Lineage& lineage();
  void check_open() const;
  /// Throws UsageError if a writable view is open.
  void check_views(std::string_view call) const;
  /// A barrier that does not mind absences.
  const Outcome& meet_the_living(const std::string& call, Bytes value = {});
  /// One that does.
  const Outcome& meet(const std::string& text, Bytes value = {});
  /// The same, for a caller that has the Turn, and whose text is made only if it is needed.
  const Outcome& synchronise(const Call&);
  [[noreturn]] void misuse(std::string_view problem) const;

 private:
  std::string subject() const;
  void check_collective(const Call&) const;
  /// Meets the others, whoever is absent and whatever they call. The caller has the Turn, and keeps it for the outcome.
  const Outcome& try_meet(const Call&);
  /// Throws unless all are present and make the same call. The trace does not show it as a barrier.
  const Outcome& meet(const Call&);
  [[noreturn]] void refuse(const Outcome&, const Call&) const;
  /// Throws the first member's ResourceError on all members, if there is one.
  void agree_on(const std::string& text, const std::string& error);
  void check_path(std::string_view name) const;

  void check_root(const Call&, int root) const;
  bool fits_meeting(std::size_t bytes, int senders) const;
  void run_butterfly(const Call&, const detail::Type&, Action, int source, std::span<std::byte> values);

  std::shared_ptr<Team> subgroup(std::string_view name, const std::string& text);
  void refer(const std::string& prefix, int first_member);
  void create_communicator();
  template <class Client>
  std::shared_ptr<Client> create(ObjectKind, std::string_view name, const detail::ArraySpec&, Bytes initial,
                                 bool is_internal = false);
  std::shared_ptr<Trays> create_trays();

  const std::shared_ptr<Session> session_;
  const GroupId id_;
  const std::string prefix_, path_;
  const std::vector<int> members_;
  const int rank_;
  const int exceptions_at_start_;
  std::vector<Stretch> stretches_;
  std::optional<MeetingPlace> place_;
  trace::Handle handle_;
  std::optional<int> communicator_;
  std::atomic<bool> communicator_lent_ = false;
  std::uint64_t serial_ = 0, meetings_ = 0;
  std::shared_ptr<Lineage> lineage_ = std::make_shared<Lineage>();
  std::shared_ptr<Trays> trays_;  // made by the first call that needs them
};

}  // namespace plenum::dsm
