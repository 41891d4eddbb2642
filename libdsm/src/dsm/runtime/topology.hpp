#pragma once

#include "dsm/runtime/communicator.hpp"
#include "dsm/runtime/placement.hpp"

#include <bitset>
#include <functional>

namespace plenum::dsm {

/// The machines under a job. It looks, and binds nothing.
class Topology {
 public:
  /// Collective.
  explicit Topology(const Communicator&);

  const std::vector<Spot>& spots() const { return spots_; }
  /// The memory of this node that the job may use.
  std::uint64_t memory() const { return memory_; }
  /// Whether this process has a processor to itself, when those that `competes` accepts all run.
  bool has_own_core(const std::function<bool(int process)>& competes) const;

 private:
  struct Neighbour {
    int process = 0;
    std::bitset<2048> processors;
  };

  std::vector<Spot> spots_;
  std::uint64_t memory_ = 0;
  Neighbour self_;
  std::vector<Neighbour> neighbours_;
};

}  // namespace plenum::dsm
