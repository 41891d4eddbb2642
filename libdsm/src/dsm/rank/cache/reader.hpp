#pragma once

#include "dsm/rank/cache/halos.hpp"
#include "dsm/rank/cache/hints.hpp"
#include "dsm/rank/cache/rent.hpp"

namespace plenum::dsm {

/// Reads a region: in place from home blocks, valid copies and faces, through new ones where they pay, and else at the
/// homes. What it gives includes the rank's own writes.
class Reader {
 public:
  explicit Reader(Region& region) : region_(region), hints_(region), halos_(region) {}

  /// With `may_hint`, later loads near it may take no call.
  void read_element(const Coordinates& index, std::uint64_t offset, std::byte* out, bool may_hint, TracedAccess&);
  void read_box(const Bounds&, const Destination&, TracedAccess&, bool may_copy = true);
  /// Without the rank's diverted writes.
  void read_committed(const Bounds&, const Destination&, TracedAccess&, bool may_copy);
  /// `indices` has the array's number of dimensions for each of `count` elements.
  void gather(const std::size_t* indices, std::size_t count, std::byte* out, TracedAccess&);
  void prefetch(const Bounds&);

  /// Open views that store into copies, which may so be newer than the homes.
  std::atomic<int> views_storing_to_copies = 0;
  /// Open views that each load must consult first.
  std::atomic<int> private_views = 0;

 private:
  /// A part of a box with another domain as its home.
  struct Part {
    Bounds box;
    Slab slab;
    int home;
    Destination out;
  };
  /// Of a part's blocks.
  struct Census {
    std::uint64_t blocks = 0, missing = 0, paid_for = 0;
  };
  enum class Way { done, copies, exact };
  struct Miss {
    std::uint64_t block, offset;
    std::byte* out;
  };

  bool may_skip_calls() const { return !region_.is_shadowed() && private_views == 0; }
  bool has_room_for(std::uint64_t blocks) const;
  bool would_borrow(int home, std::uint64_t blocks) const;
  Census read_valid_copies(const Part&) const;
  bool could_be_face(const Part&, const Census&) const;
  Way choose_way(const Part&, bool may_copy, TracedAccess&);
  bool read_kept(const Bounds&, const Destination&, TracedAccess&);
  bool read_kept(const std::vector<Miss>&, TracedAccess&);
  bool read_copy(std::uint64_t block, std::uint64_t offset, std::byte* out) const;
  bool read_in_place(std::uint64_t offset, std::byte* out, bool may_hint);
  std::vector<std::uint64_t> blocks_to_copy(const std::vector<Miss>&, bool must_copy) const;
  void read_misses(const std::vector<Miss>&, bool must_copy, TracedAccess&);

  Region& region_;
  Hints hints_;
  Halos halos_;
  Tariff tariff_;
};

}  // namespace plenum::dsm
