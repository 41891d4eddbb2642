#include "armci/library.hpp"

#include <armcix.h>

#include <cstring>
#include <numeric>

using namespace plenum::armci;

namespace {

void create_child(Library& library, int size, const int* ranks, ARMCI_Group* group, const ARMCI_Group* parent) {
  check_count("the number of ranks", size);
  if (size > 0) given("the list of ranks", ranks);
  given("the new group", group);
  *group = library.groups.create(*library.groups.find(parent), std::span(ranks, size));
}

/// The ranks that chose this colour, in the order of their keys.
std::vector<int> ranks_of_colour(const Party& parent, int colour, int key) {
  using Choice = std::array<int, 2>;
  const Choice own{colour, key};
  std::vector<Choice> choices;
  for (const auto& bytes :
       plenum::dsm::Member(parent.group()).allgather("ARMCIX_Group_split()", std::as_bytes(std::span(own))))
    std::memcpy(choices.emplace_back().data(), bytes.data(), sizeof own);
  std::vector<int> ranks;
  for (int rank = 0; rank < parent.size() && colour != MPI_UNDEFINED; ++rank) {
    if (choices[rank][0] == colour) ranks.push_back(rank);
  }
  std::ranges::stable_sort(ranks, {}, [&](int rank) { return choices[rank][1]; });
  return ranks;
}

}  // namespace

extern "C" {

void ARMCI_Group_create(int size, int* ranks, ARMCI_Group* group) {
  carry_out(__func__, [&](Library& library) {
    const ARMCI_Group parent = library.groups.default_handle();
    create_child(library, size, ranks, group, &parent);
  });
}

void ARMCI_Group_create_child(int size, int* ranks, ARMCI_Group* group, ARMCI_Group* parent) {
  carry_out(__func__, [&](Library& library) { create_child(library, size, ranks, group, parent); });
}

int ARMCIX_Group_split(ARMCI_Group* parent, int color, int key, ARMCI_Group* group) {
  return carry_out(__func__, [&](Library& library) {
    const std::vector<int> ranks = ranks_of_colour(*library.groups.find(parent), color, key);
    create_child(library, static_cast<int>(ranks.size()), ranks.data(), group, parent);
  });
}

int ARMCIX_Group_dup(ARMCI_Group* parent, ARMCI_Group* group) {
  return carry_out(__func__, [&](Library& library) {
    std::vector<int> ranks(library.groups.find(parent)->size());
    std::iota(ranks.begin(), ranks.end(), 0);
    create_child(library, static_cast<int>(ranks.size()), ranks.data(), group, parent);
  });
}

void ARMCI_Group_free(ARMCI_Group* group) {
  carry_out(__func__, [&](Library& library) {
    library.groups.free(group);
    group->comm = MPI_COMM_NULL;
  });
}

int ARMCI_Group_rank(ARMCI_Group* group, int* rank) {
  return carry_out(__func__,
                   [&](const Library& library) { *given("the result", rank) = library.groups.find(group)->rank(); });
}

void ARMCI_Group_size(ARMCI_Group* group, int* size) {
  carry_out(__func__, [&](const Library& library) { *given("the result", size) = library.groups.find(group)->size(); });
}

void ARMCI_Group_set_default(ARMCI_Group* group) {
  carry_out(__func__, [&](Library& library) { library.groups.set_default(group); });
}

void ARMCI_Group_get_default(ARMCI_Group* group) {
  carry_out(__func__, [&](const Library& library) { *given("the result", group) = library.groups.default_handle(); });
}

void ARMCI_Group_get_world(ARMCI_Group* group) {
  carry_out(__func__, [&](const Library& library) { *given("the result", group) = library.groups.world_handle(); });
}

int ARMCI_Absolute_id(ARMCI_Group* group, int rank) {
  return carry_out(__func__, [&](const Library& library) {
    const auto party = library.groups.find(group);
    check_rank(rank, party->size(), "the group");
    return party->members()[rank];
  });
}
}
