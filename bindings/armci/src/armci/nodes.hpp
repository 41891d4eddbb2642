#pragma once

#include "dsm/common/job.hpp"

#include <numeric>

namespace plenum::armci {

/// ARMCI's nodes. Global Arrays takes each to be the same number of consecutive ranks, so a domain may count as
/// several.
class Nodes {
 public:
  explicit Nodes(const dsm::Job& job) : ranks_(job.ranks()), size_(ranks_) {
    for (int rank = 1; rank < ranks_; ++rank) {
      if (job.seats[rank].domain != job.seats[rank - 1].domain) size_ = std::gcd(size_, rank);
    }
  }

  int count() const { return ranks_ / size_; }
  int of(int rank) const { return rank / size_; }
  int first_rank(int node) const { return node * size_; }
  int size() const { return size_; }

 private:
  int ranks_, size_;
};

}  // namespace plenum::armci
