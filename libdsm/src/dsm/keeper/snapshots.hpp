#pragma once

#include "dsm/keeper/mirror.hpp"

namespace plenum::dsm::keeper {

/// Sees that each part of a snapshot has its copy, and removes the files that are no longer needed. Ranks write the
/// parts.
class Snapshots {
 public:
  Snapshots(Office& office, Mirror& mirror, Saving& saving)
      : office_(office), mirror_(mirror), saving_(saving), kept_(office.outset.choice.kept) {}

  /// Copies those of the restored snapshot's parts that are here and on no other disk.
  void make_up_copies(Then);

  /// In the first domain, returns the message once the snapshot that it is about is whole or has failed.
  std::optional<Part> on(Peer from, const Part&);
  /// Of a rank of this domain.
  void on_loss();
  void on_whole(std::uint64_t step);
  void on_failed(std::uint64_t step);
  /// This launch's journal has taken over from that of the one before.
  void on_established();
  bool is_idle() const { return copies_ == 0; }

 private:
  void copy(const store::FileName&, Then);
  void sweep(std::function<bool(const store::FileName&)> may_go);

  Office& office_;
  Mirror& mirror_;
  Saving& saving_;
  std::vector<store::SnapshotId> kept_;
  std::map<std::uint64_t, std::uint64_t> tallies_;  // of parts, by step
  std::uint64_t heard_ = 0;                         // the last step of which a rank here has reported its part
  std::uint64_t decided_ = 0;                       // in the first domain: the last that is whole or has failed
  std::size_t copies_ = 0;
};

}  // namespace plenum::dsm::keeper
