#pragma once

#include "dsm/memory/ceilings.hpp"
#include "dsm/startup/communicator.hpp"
#include "dsm/startup/placement.hpp"

#include <array>
#include <bitset>
#include <functional>

namespace plenum::dsm {

/// The machines under a job. It looks, and binds nothing.
/// A *host* is a machine, and a *node* is those of its processes that can share memory: nearly always all of them.
class Topology {
 public:
  /// Collective.
  explicit Topology(const Communicator&);

  const std::vector<Spot>& spots() const { return spots_; }
  /// Whether some host of the job is several nodes.
  bool has_divided_host() const { return has_divided_host_; }
  /// Whether the processes of this node know each other by the same ids.
  bool shares_process_ids() const;

  /// The memory of a domain on this host.
  std::uint64_t memory_of(int domain, const Placement&) const;
  /// The most that this process could take alone.
  std::uint64_t own_memory() const { return self_.ceilings.front().bytes; }

  /// Those that this process may run on, such as "0-3,8".
  const std::string& processors() const { return processors_; }
  /// Whether this process has a processor to itself, when those that `competes` accepts all run.
  bool has_own_core(const std::function<bool(int process)>& competes) const;

 private:
  /// A process on this host.
  struct Neighbour {
    int process = 0;
    std::uint64_t pid_namespace = 0;
    std::bitset<2048> processors;
    std::array<Ceiling, 8> ceilings{};  // the unused have no bytes
  };

  std::vector<Spot> spots_;
  bool has_divided_host_ = false;
  std::string processors_;
  Neighbour self_;
  std::vector<Neighbour> neighbours_;
};

}  // namespace plenum::dsm
