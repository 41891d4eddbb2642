#include "mpi/party.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

namespace plenum::mpi {
namespace {

using Attribute = std::shared_ptr<Party>;

int party_key() {
  static const int key = [] {
    const auto drop = [](MPI_Comm, int, void* attribute, void*) {
      delete static_cast<Attribute*>(attribute);
      return static_cast<int>(MPI_SUCCESS);
    };
    int made = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop, &made, nullptr);
    return made;
  }();
  return key;
}

std::vector<int> world_ranks(int (*group_of)(MPI_Comm, MPI_Group*), MPI_Comm comm) {
  MPI_Group group = MPI_GROUP_NULL, world = MPI_GROUP_NULL;
  group_of(comm, &group);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  int size = 0;
  MPI_Group_size(group, &size);
  std::vector<int> ranks(size), translated(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  MPI_Group_translate_ranks(group, size, ranks.data(), world, translated.data());
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  return translated;
}

Attribute& describe(MPI_Comm comm) {
  auto party = std::make_shared<Party>();
  int is_inter = 0;
  MPI_Comm_test_inter(comm, &is_inter);
  MPI_Comm_rank(comm, &party->rank);
  party->is_inter = is_inter != 0;
  std::vector<int> all = party->members = world_ranks(MPI_Comm_group, comm);
  if (party->is_inter) {
    party->members = world_ranks(MPI_Comm_remote_group, comm);
    all.insert(all.end(), party->members.begin(), party->members.end());
    std::ranges::sort(all);
  }
  for (const int member : all) party->id = mixed({member}, party->id);
  auto* attribute = new Attribute(std::move(party));
  MPI_Comm_set_attr(comm, party_key(), attribute);
  return *attribute;
}

}  // namespace

std::uint64_t mixed(std::initializer_list<std::int64_t> parts, std::uint64_t seed) {
  for (const std::int64_t part : parts) {
    seed = (seed + static_cast<std::uint64_t>(part) + 1) * 0x9e3779b97f4a7c15;
    seed ^= seed >> 29;
  }
  return seed;
}

std::shared_ptr<Party> party_of(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) return nullptr;
  void* attribute = nullptr;
  int found = 0;
  MPI_Comm_get_attr(comm, party_key(), &attribute, &found);
  if (found != 0) return *static_cast<Attribute*>(attribute);
  static std::mutex describing;
  const std::scoped_lock lock(describing);
  MPI_Comm_get_attr(comm, party_key(), &attribute, &found);
  return found != 0 ? *static_cast<Attribute*>(attribute) : describe(comm);
}

void name_party(MPI_Comm comm) {
  static std::mutex counting;
  static auto& namesakes = *new std::map<std::uint64_t, std::int64_t>;  // an exit handler may still make one
  const std::shared_ptr<Party> party = party_of(comm);
  if (!party) return;
  const std::scoped_lock lock(counting);
  party->id = mixed({++namesakes[party->id]}, party->id);
}

}  // namespace plenum::mpi
