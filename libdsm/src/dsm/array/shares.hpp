#pragma once

#include "dsm/array/boxes.hpp"
#include "dsm/array/descriptor.hpp"

namespace plenum::dsm {

/// Why the cuts that a program asks for make no shares for this many ranks, or nothing if they do.
std::string objection_to_cuts(const detail::ArraySpec&, int ranks);
/// The spec as its descriptor has it: with cuts it is Home::tiled, and Home::tiled has cuts. Those that it chooses
/// leave the least surface between the shares.
detail::ArraySpec with_cuts(detail::ArraySpec, int ranks);

/// The box of each rank in an array with Home::tiled.
Bounds share_of(const detail::ArraySpec&, int rank);
/// Whether it is cut along any dimension but the first. Any other array is stored in row-major order.
bool is_stored_by_shares(const detail::ArraySpec&);

/// The storage of an array that is stored by shares: each in row-major order, after that of the rank before.
class Shares {
 public:
  explicit Shares(const Descriptor&);

  /// Where each begins, and then the size of the storage. A few unused elements keep them on cache lines of their own.
  const std::vector<std::uint64_t>& starts() const { return starts_; }

  std::uint64_t offset_of(const Coordinates& index) const;
  /// For an offset that is in use.
  Coordinates index_at(std::uint64_t offset) const;

  /// Calls visit(box, slab) for the parts of a box that lie in one share each.
  template <class F>
  void for_each_part(const Bounds& box, F visit) const {
    if (volume(box) == 0) return;
    const Coordinates first = place_of(box.begin), last = place_of(last_index(box));
    cut_into_pieces({first, box_at(last).end}, 1, [&](const Bounds& place) {
      const Bounds share = box_in(place.begin), part = intersection(share, box);
      if (volume(part) == 0) return;
      const Coordinates strides = strides_of(extents_of(share));
      visit(part, Slab{start_of(place.begin) + distance(share.begin, part.begin, strides), extents_of(part), strides});
    });
  }

 private:
  /// In the grid of shares.
  Coordinates place_of(const Coordinates& index) const;
  Bounds box_in(const Coordinates& place) const;
  std::uint64_t start_of(const Coordinates& place) const { return starts_[distance({}, place, rank_steps_)]; }

  const detail::ArraySpec spec_;
  Coordinates rank_steps_;
  std::vector<std::uint64_t> starts_;
};

}  // namespace plenum::dsm
