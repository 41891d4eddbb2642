#pragma once

#include "dsm/keeper/keeper.hpp"
#include "dsm/simulation/cluster.hpp"
#include "resume/fragile_disk.hpp"

namespace plenum::test {

using Disks = std::vector<std::shared_ptr<FragileDisk>>;
Disks fresh_disks(int count);

/// One start of a simulated job that keeps its state. Domains take the disks in turn. Its pace is picked by the seed.
class Launch {
 public:
  /// Throws if the state is refused.
  Launch(const ClusterSpec&, Disks&, std::uint64_t seed, dsm::Resume = dsm::Resume::automatic);

  /// Leaves on the disks only what a kill, or a loss of power, at that step would.
  void stop_after(std::uint64_t steps, bool loses_power);
  /// For a rank: has all that was committed saved, and then stops the job.
  [[noreturn]] void save_and_stop(const Rank&);
  /// Returns what Cluster::run() does. A job that succeeds removes its state.
  std::string run(const std::function<void(Rank&)>& body);

  Cluster cluster;
  bool was_stopped = false;
  std::string restored;  ///< as the user is told
  std::vector<std::string> warnings;

 private:
  void stop(bool loses_power);

  Disks& disks_;
  Random random_;
  std::vector<dsm::keeper::Keeper*> keepers_;
};

}  // namespace plenum::test
