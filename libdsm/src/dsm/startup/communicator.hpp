#pragma once

#include <plenum/error.hpp>

#include <mpi.h>

#include <string>
#include <utility>
#include <vector>

namespace plenum::dsm {

/// Throws Error unless an MPI call succeeded.
void check_mpi(int code);

/// A communicator of Plenum's own, with the few collective calls that start-up needs.
class Communicator {
 public:
  Communicator() = default;
  Communicator(Communicator&& other) noexcept : comm_(std::exchange(other.comm_, MPI_COMM_NULL)) {}
  Communicator& operator=(Communicator&& other) noexcept {
    std::swap(comm_, other.comm_);
    return *this;
  }
  ~Communicator();

  static Communicator duplicate(MPI_Comm);
  /// Those that pass true, ordered by `key`. The others get an empty one.
  Communicator select(bool member, int key) const;
  Communicator node() const;
  /// Collective among `ranks` alone.
  Communicator subset(const std::vector<int>& ranks) const;

  MPI_Comm get() const { return comm_; }
  int rank() const;
  int size() const;

  std::string broadcast(std::string text, int root = 0) const;
  template <class T>
  std::vector<T> gather_all(const T& mine) const {
    std::vector<T> all(size());
    check_mpi(MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all.data(), sizeof mine, MPI_BYTE, comm_));
    return all;
  }
  std::vector<std::string> gather_texts(const std::string& mine) const;
  /// The first error of any rank, or nothing.
  std::string first_error(const std::string& mine) const;

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

/// Collective. The name of each process's machine.
std::vector<std::string> host_names(const Communicator&);

/// Runs a step that needs resources. If it fails on any rank, all throw.
template <class F>
void together(const Communicator& comm, F step) {
  std::string error;
  try {
    step();
  } catch (const ResourceError& failure) {
    error = "process " + std::to_string(comm.rank()) + ": " + failure.what();
  }
  error = comm.first_error(error);
  if (!error.empty()) throw ResourceError(error);
}

}  // namespace plenum::dsm
