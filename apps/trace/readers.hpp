#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "trace/model/wire.hpp"

namespace plenum::app {

/// Whether mpirun or srun started this process as one of several.
bool launched_as_several();

/// The processes that read a run where it lies, each on its own node's disk. Starts and ends MPI.
class Readers {
 public:
  /// Throws UsageError if MPI knows nothing of the launcher's other processes.
  Readers();
  Readers(const Readers&) = delete;
  Readers& operator=(const Readers&) = delete;
  ~Readers();

  bool leads() const { return rank_ == 0; }

  enum class Sharing { evenly, leader_first };
  /// Collective. Finds the newest run that any reader sees, and returns this reader's share of its managers' folders.
  /// A folder that several readers see goes to one. If none sees a trace, the leader throws UsageError and the
  /// others get nothing.
  std::optional<std::vector<std::filesystem::path>> share_managers(const std::vector<std::filesystem::path>& paths,
                                                                   Sharing sharing) const;

  using Emit = std::function<void(const trace::Bytes&)>;
  /// Collective. What each reader's `produce` emits is passed to the leader's `consume`. An exception in either is
  /// thrown by the leader as an Error, once every reader is done.
  void funnel(const std::function<void(const Emit&)>& produce, const Emit& consume) const;

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace plenum::app
