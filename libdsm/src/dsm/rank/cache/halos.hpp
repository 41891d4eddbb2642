#pragma once

#include "dsm/rank/region/region.hpp"

namespace plenum::dsm {

/// The slabs of other domains that a rank has lately had to ask for. One that it asks for again after a collective call
/// becomes a face (server/faces.hpp), which the home then sends with each barrier.
class Halos {
 public:
  explicit Halos(Region& region) : region_(region), latch_(region.session().link()) {}

  /// Returns whether there was a valid face to read from.
  bool read(const Slab&, const Destination&);
  enum class Miss {
    other,
    read,      ///< through a face, after all
    fleeting,  ///< its faces have gone stale before they were read again, and so would a copy
  };
  Miss read_if_repeated(const Slab&, int home, const Destination&, TracedAccess&);

 private:
  struct Face;
  struct Entry {
    Slab slab;
    std::uint64_t step;  // when it was last read
    std::shared_ptr<Face> face{};
    unsigned unused_watches = 0, steps_unwatched = 0;  // each such watch doubles the steps until the next
  };

  Entry* find(const Slab&);
  void remember(const Slab&, std::uint64_t step);
  void copy_out(const Face&, const Slab&, const Destination&) const;

  Region& region_;
  std::atomic<bool> has_faces_ = false;
  Latch latch_;
  std::vector<Entry> entries_;
};

}  // namespace plenum::dsm
