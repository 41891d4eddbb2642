#pragma once

#include <plenum/dsm/files.hpp>

#include <memory>
#include <vector>

namespace plenum {

namespace dsm {
class CheckpointCore;
}

/// Keeps snapshots of some arrays and variables, from which a job that is started again goes on. A job has one. Without
/// the option `checkpoint` it does nothing.
class Checkpoint {
 public:
  /// Collective. It fills the objects from the newest whole snapshot, if there is one.
  Checkpoint(Group world, std::vector<Dataset> state);

  bool restored() const;
  /// Collective: the program could go on from here, with these objects alone. It takes a snapshot if one is due.
  void offer();

 private:
  detail::Reference<dsm::CheckpointCore> core_;
};

}  // namespace plenum
