#include "dsm/startup/communicator.hpp"

#include <plenum/error.hpp>

#include <unistd.h>

#include <array>
#include <climits>
#include <numeric>

namespace plenum::dsm {

void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Error("MPI failed: " + std::string(text.data(), length));
}

Communicator::~Communicator() {
  if (comm_ == MPI_COMM_NULL) return;
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) MPI_Comm_free(&comm_);
}

Communicator Communicator::duplicate(MPI_Comm comm) {
  Communicator result;
  check_mpi(MPI_Comm_dup(comm, &result.comm_));
  return result;
}

Communicator Communicator::select(bool member, int key) const {
  Communicator result;
  check_mpi(MPI_Comm_split(comm_, member ? 0 : MPI_UNDEFINED, key, &result.comm_));
  return result;
}

Communicator Communicator::node() const {
  Communicator result;
  check_mpi(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &result.comm_));
  return result;
}

Communicator Communicator::subset(const std::vector<int>& ranks) const {
  MPI_Group all = MPI_GROUP_NULL, some = MPI_GROUP_NULL;
  check_mpi(MPI_Comm_group(comm_, &all));
  check_mpi(MPI_Group_incl(all, static_cast<int>(ranks.size()), ranks.data(), &some));
  Communicator result;
  const int code = MPI_Comm_create_group(comm_, some, 0, &result.comm_);
  MPI_Group_free(&some);
  MPI_Group_free(&all);
  check_mpi(code);
  return result;
}

int Communicator::rank() const {
  int rank = 0;
  check_mpi(MPI_Comm_rank(comm_, &rank));
  return rank;
}

int Communicator::size() const {
  int size = 0;
  check_mpi(MPI_Comm_size(comm_, &size));
  return size;
}

std::string Communicator::broadcast(std::string text, int root) const {
  int size = static_cast<int>(text.size());
  check_mpi(MPI_Bcast(&size, 1, MPI_INT, root, comm_));
  text.resize(size);
  if (size > 0) check_mpi(MPI_Bcast(text.data(), size, MPI_CHAR, root, comm_));
  return text;
}

std::vector<std::string> Communicator::gather_texts(const std::string& mine) const {
  const std::vector<int> sizes = gather_all(static_cast<int>(mine.size()));
  std::vector<int> offsets(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), offsets.begin(), 0);
  std::string all(offsets.back() + sizes.back(), '\0');
  check_mpi(
      MPI_Allgatherv(mine.data(), sizes[rank()], MPI_CHAR, all.data(), sizes.data(), offsets.data(), MPI_CHAR, comm_));
  std::vector<std::string> texts(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) texts[i] = all.substr(offsets[i], sizes[i]);
  return texts;
}

std::string Communicator::first_error(const std::string& mine) const {
  int first = mine.empty() ? size() : rank();
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm_));
  return first == size() ? std::string() : broadcast(mine, first);
}

std::vector<std::string> host_names(const Communicator& comm) {
  std::array<char, HOST_NAME_MAX + 1> mine{};
  gethostname(mine.data(), mine.size() - 1);
  return comm.gather_texts(mine.data());
}

}  // namespace plenum::dsm
