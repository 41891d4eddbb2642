#pragma once

#include "dsm/array/ops.hpp"
#include "dsm/service/port.hpp"

#include <map>
#include <vector>

namespace plenum::dsm {

/// Finds one array's ops among the running task's held writes. It reads the log once however many arrays ask, and not
/// at all if none does.
class HeldIndex {
 public:
  struct Place {
    std::size_t offset, bytes;
  };

  /// In the order of writing.
  const std::vector<Place>& ops_of(ObjectId array, const HeldWrites& held) {
    if (std::exchange(serial_, held.serial) != held.serial) {
      places_.clear();
      read_ = held.task_start;
    }
    const Bytes log = held.log;
    for_each_held_op(log.subspan(std::exchange(read_, log.size())), [&](const HeldOp& entry, Bytes op) {
      places_[entry.object].push_back({static_cast<std::size_t>(op.data() - log.data()), op.size()});
    });
    return places_[array];
  }

 private:
  std::uint64_t serial_ = 0;
  std::size_t read_ = 0;  // of the log
  std::map<ObjectId, std::vector<Place>> places_;
};

}  // namespace plenum::dsm
