#pragma once

#include <mpi.h>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <vector>

namespace plenum::mpi {

/// What all members of a communicator agree on.
struct Party {
  std::uint64_t id = 0;
  std::vector<int> members;  ///< those that a message can go to, as ranks of MPI_COMM_WORLD
  int rank = 0;
  bool is_inter = false;
  std::uint64_t collectives = 0;  ///< that have been traced
};

/// Null for MPI_COMM_NULL.
std::shared_ptr<Party> party_of(MPI_Comm);

/// Tells a new communicator from earlier ones with the same members. Every member calls it.
void name_party(MPI_Comm);

std::uint64_t mixed(std::initializer_list<std::int64_t> parts, std::uint64_t seed);

}  // namespace plenum::mpi
