#pragma once

#include "dsm/server/array_sites.hpp"

namespace plenum::dsm {

/// The reader's side of faces. A face is one rank's packed copy of a slab that it reads at every step, such as a halo.
/// A valid one holds all that its home has made visible, and this domain has not written near it since.
class Faces {
 public:
  Faces(Context& context, ArraySites& sites) : context_(context), sites_(sites) {}

  void on(Peer from, const message::Watch&);
  void on(Peer from, const message::FaceNews&);
  void on(Peer from, const message::Unwatch&);

  /// For writes that this domain sends home.
  void outdate(const ArraySite&, Bytes ops);
  void on_departure(int rank);
  /// Call it before the array is freed.
  void forget(ObjectId);

 private:
  struct Face {
    int rank, home;
    Hull hull;
    std::uint64_t bytes;
    Heap::Piece memory;
    int asked = 0;  // Watches that await their answers

    FaceCell& cell() const { return *reinterpret_cast<FaceCell*>(memory.data()); }
  };
  using Key = std::pair<ObjectId, std::uint64_t>;
  using Table = std::map<Key, Face>;

  Table::iterator add(int rank, const ArraySite&, const message::Watch&);
  Table::iterator erase(Table::iterator);
  void take(const ArraySite&, Face&, const message::FaceNews&);
  void record(trace::Kind, const ArraySite&, const Face&);

  Context& context_;
  ArraySites& sites_;
  Table faces_;
  std::uint64_t last_id_ = 0;
};

}  // namespace plenum::dsm
