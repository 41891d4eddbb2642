#pragma once

#include "dsm/keeper/office.hpp"

#include <deque>

namespace plenum::dsm::keeper {

/// Copies this domain's files to its twin's disk, and keeps the copies of others'. A segment of the journal is copied
/// as it grows. Any other file gets its name there only once it is whole.
class Mirror {
 public:
  explicit Mirror(Office& office) : office_(office) {}

  /// Without a twin it calls back at once.
  void copy(const store::FileName&, store::FileHandle, store::Extent, Copy::Ending, Then);
  void discard(std::vector<store::FileName>);
  bool is_idle() const;

  void on(Peer from, const Copy&);
  void on(Peer from, const Discard&);

 private:
  struct Transfer {
    store::FileName name;
    store::FileHandle file;
    store::Extent rest;
    Copy::Ending ending;
    Gathering pieces;
  };
  struct Queue {
    std::deque<Transfer> transfers;
    std::size_t under_way = 0;
  };

  void pump(Lane);

  Office& office_;
  std::array<Queue, 2> queues_;
  std::map<store::FileName, store::FileHandle> segments_;  // the journal lane's
  std::map<store::FileName, store::Draft> drafts_;         // the bulk lane's
};

}  // namespace plenum::dsm::keeper
