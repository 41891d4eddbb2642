#pragma once

#include "dsm/common/job.hpp"

namespace plenum::armci {

/// ARMCI's nodes. Global Arrays takes a node's ranks to be consecutive, so a domain counts once for each run of them.
class Nodes {
 public:
  explicit Nodes(const dsm::Job& job) {
    for (int rank = 0; rank < job.ranks(); ++rank) {
      if (rank == 0 || job.seats[rank].domain != job.seats[rank - 1].domain) starts_.push_back(rank);
      nodes_.push_back(static_cast<int>(starts_.size()) - 1);
    }
    starts_.push_back(job.ranks());
  }

  int count() const { return static_cast<int>(starts_.size()) - 1; }
  int of(int rank) const { return nodes_[rank]; }
  int first_rank(int node) const { return starts_[node]; }
  int size(int node) const { return starts_[node + 1] - starts_[node]; }

 private:
  std::vector<int> starts_, nodes_;
};

}  // namespace plenum::armci
