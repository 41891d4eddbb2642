#include "armci/groups.hpp"

#include "armci/refuse.hpp"

#include <numeric>
#include <set>

namespace plenum::armci {
namespace {

/// Tells a handle from zeros or garbage.
long seal_of(long serial) { return serial ^ 0x506c656e756d; }

/// Such as "ranks 0-3+8". Its members agree on it without a word.
std::string name_of_ranks(const std::vector<int>& ranks) {
  constexpr std::size_t longest = 60;
  std::string name;
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    if (name.size() > longest) return fmt::format("{} and {} more", name, ranks.size() - first);
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    name += fmt::format("{}{}", first == 0 ? "ranks " : "+", ranks[first]);
    if (last > first) name += fmt::format("-{}", ranks[last]);
  }
  return name;
}

MPI_Comm communicator_of(MPI_Comm world, const std::vector<int>& members) {
  MPI_Group all = MPI_GROUP_NULL, some = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_group(world, &all);
  MPI_Group_incl(all, static_cast<int>(members.size()), members.data(), &some);
  const int status = MPI_Comm_create_group(world, some, 0, &comm);
  MPI_Group_free(&some);
  MPI_Group_free(&all);
  if (status != MPI_SUCCESS) throw ResourceError("MPI cannot make another communicator; free some groups");
  return comm;
}

}  // namespace

Party::Party(const Group& world) : name_("world"), self_(world.rank()), members_(world.size()), group_(world) {
  std::iota(members_.begin(), members_.end(), 0);
  indices_ = members_;
  MPI_Comm_dup(world.comm(), &comm_);
  MPI_Comm_dup(world.comm(), &parent_of_comms_);
}

Party::Party(const Party& world, std::string_view name, std::vector<int> members)
    : name_(name), self_(world.self_), members_(std::move(members)), indices_(world.size(), -1) {
  for (int index = 0; index < size(); ++index) indices_[members_[index]] = index;
  if (rank() < 0) return;
  comm_ = communicator_of(world.parent_of_comms_, members_);
  group_ = dsm::Member(world.group()).form_group(name_, members_, [this](std::uint64_t value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_MAX, comm_);
    return value;
  });
}

Party::~Party() {
  for (MPI_Comm* comm : {&comm_, &parent_of_comms_}) {
    if (*comm != MPI_COMM_NULL) MPI_Comm_free(comm);
  }
}

const Group& Party::group() const {
  if (!group_) refuse("this rank is not in the group of {}; only its members may make this call", name_);
  return *group_;
}

std::vector<int> Party::members_within(int scope, const Nodes& nodes) const {
  if (scope != SCOPE_ALL && scope != SCOPE_NODE && scope != SCOPE_MASTERS)
    refuse("there is no scope {}; use SCOPE_ALL, SCOPE_NODE or SCOPE_MASTERS", scope);
  std::vector<int> picked;
  std::set<int> seen;
  for (const int member : members_) {
    const int node = nodes.of(member);
    if (scope == SCOPE_ALL || (scope == SCOPE_NODE ? node == nodes.of(self_) : seen.insert(node).second))
      picked.push_back(member);
  }
  return picked;
}

const Party& Party::within(int scope, const Party& world, const Nodes& nodes) const {
  group();
  if (scope == SCOPE_ALL) return *this;
  std::unique_ptr<Party>& part = scopes_[scope];
  if (!part) {
    const std::vector<int> picked = members_within(scope, nodes);
    part = std::make_unique<Party>(world, name_of_ranks(picked), picked);
  }
  return *part;
}

Groups::Groups(const Group& world) : world_(std::make_shared<Party>(world)), parties_{{0, world_}} {}

ARMCI_Group Groups::handle_of(long serial, const Party& party) const {
  return {party.comm(), MPI_COMM_NULL, serial, seal_of(serial), party.rank(), party.size()};
}

ARMCI_Group Groups::create(const Party& parent, std::span<const int> ranks) {
  std::vector<int> members;
  std::vector<bool> listed(parent.size());
  for (const int rank : ranks) {
    check_rank(rank, parent.size(), "the parent group");
    if (listed[rank]) refuse("rank {} is listed twice", rank);
    listed[rank] = true;
    members.push_back(parent.members()[rank]);
  }
  const auto party = std::make_shared<Party>(*world_, name_of_ranks(members), members);
  const std::scoped_lock lock(mutex_);
  parties_[++last_serial_] = party;
  return handle_of(last_serial_, *party);
}

void Groups::free(const ARMCI_Group* handle) {
  const std::shared_ptr<const Party> party = find(handle);
  if (party == world_) refuse("the world group cannot be freed");
  const std::scoped_lock lock(mutex_);
  parties_.erase(handle->serial);
  if (default_serial_ == handle->serial) default_serial_ = 0;
}

std::shared_ptr<const Party> Groups::find(const ARMCI_Group* handle) const {
  if (given("the group", handle)->seal != seal_of(handle->serial))
    refuse("the group at {} was never made; get one from ARMCI_Group_create", fmt::ptr(handle));
  const std::scoped_lock lock(mutex_);
  const auto found = parties_.find(handle->serial);
  if (found == parties_.end()) refuse("the group at {}, of {} ranks, has been freed", fmt::ptr(handle), handle->size);
  return found->second;
}

ARMCI_Group Groups::default_handle() const {
  const std::scoped_lock lock(mutex_);
  return handle_of(default_serial_, *parties_.at(default_serial_));
}

void Groups::set_default(const ARMCI_Group* handle) {
  find(handle);
  const std::scoped_lock lock(mutex_);
  default_serial_ = handle->serial;
}

}  // namespace plenum::armci
