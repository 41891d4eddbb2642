#pragma once

#include "dsm/keeper/shelf.hpp"

namespace plenum::dsm::keeper {

/// Takes committed array writes to the journal of their home, which so needs no more room than its part of the arrays.
/// The home also records what atomics have made of elements, in order with the writes to them.
class Intake {
 public:
  Intake(Office& office, Shelf& shelf) : office_(office), shelf_(shelf) {}

  void apply(RecordId, Buffer log, const std::vector<Touch>&, std::function<void()> visible);
  void on(Peer from, const Writes&);
  void on(Peer from, const Sample&);

  /// While no committed write is on its way: records all touched elements.
  void on_seal();
  /// Answers those who were kept waiting because the disk was behind.
  void catch_up();

 private:
  std::shared_ptr<const store::Positions> positions_of(ObjectId);
  void record_touched(RecordId, std::vector<Touch>&);

  Office& office_;
  Shelf& shelf_;
  std::map<ObjectId, std::shared_ptr<const store::Positions>> arrays_;  // of this cut
  std::map<RecordId, std::vector<Touch>> touched_;
  std::vector<std::pair<int, std::uint64_t>> unanswered_;  // domains and tickets
};

}  // namespace plenum::dsm::keeper
