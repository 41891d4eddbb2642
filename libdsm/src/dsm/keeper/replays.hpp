#pragma once

#include "dsm/keeper/shelf.hpp"

namespace plenum::dsm::keeper {

/// For each of a record's objects, its id there and what it is in this launch.
using Resolution = std::vector<std::pair<ObjectId, Descriptor>>;

/// Brings inherited records back: asks for them as their broker, and reads them as their holder.
class Replays {
 public:
  using Apply = std::function<void(RecordId into, Buffer log, std::function<void()> visible)>;

  Replays(Office& office, const Shelf& shelf, Apply apply) : office_(office), shelf_(shelf), apply_(std::move(apply)) {}

  std::unique_ptr<Replay> start(const Inherited&, Bytes objects, RecordId into);
  void on(Peer from, const Unpack&);
  void on(Peer from, Notes);

 private:
  class Arrival;
  struct Reading;

  void read_on(const std::shared_ptr<Reading>&);

  Office& office_;
  const Shelf& shelf_;
  Apply apply_;
  std::map<RecordId, Arrival*> arrivals_;
};

}  // namespace plenum::dsm::keeper
