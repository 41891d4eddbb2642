#pragma once

#include "armci/nodes.hpp"
#include "dsm/port/member.hpp"

#include <armci.h>

#include <map>
#include <mutex>
#include <optional>

namespace plenum::armci {

/// Some ranks of the world, in an order. It is made by its members alone; on another rank it is only their list.
class Party {
 public:
  /// The world.
  explicit Party(const Group& world);
  Party(const Party& world, std::string_view name, std::vector<int> members);
  ~Party();
  Party(const Party&) = delete;
  Party& operator=(const Party&) = delete;

  const std::vector<int>& members() const { return members_; }
  int size() const { return static_cast<int>(members_.size()); }
  /// -1 for a rank of the world that is no member.
  int index_of(int proc) const { return indices_[proc]; }
  int rank() const { return index_of(self_); }
  /// Throws UsageError on a rank that is no member.
  const Group& group() const;
  MPI_Comm comm() const { return comm_; }

  /// The members that a scope picks. The first call for each scope is collective among those.
  const Party& within(int scope, const Party& world, const Nodes&) const;
  std::vector<int> members_within(int scope, const Nodes&) const;

 private:
  const std::string name_;
  const int self_;
  std::vector<int> members_, indices_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  /// The world's. Making a communicator sends messages in its parent, where the program's own must not be.
  MPI_Comm parent_of_comms_ = MPI_COMM_NULL;
  std::optional<Group> group_;
  mutable std::map<int, std::unique_ptr<Party>> scopes_;
};

/// The parties that the program has an ARMCI_Group for.
class Groups {
 public:
  explicit Groups(const Group& world);

  const std::shared_ptr<const Party>& world() const { return world_; }
  ARMCI_Group world_handle() const { return handle_of(0, *world_); }
  /// `ranks` count in the parent.
  ARMCI_Group create(const Party& parent, std::span<const int> ranks);
  void free(const ARMCI_Group*);
  /// Throws UsageError unless it is a living group's.
  std::shared_ptr<const Party> find(const ARMCI_Group*) const;

  ARMCI_Group default_handle() const;
  void set_default(const ARMCI_Group*);

 private:
  ARMCI_Group handle_of(long serial, const Party&) const;

  const std::shared_ptr<const Party> world_;
  mutable std::mutex mutex_;
  std::map<long, std::shared_ptr<const Party>> parties_;  // by serial
  long last_serial_ = 0, default_serial_ = 0;
};

}  // namespace plenum::armci
