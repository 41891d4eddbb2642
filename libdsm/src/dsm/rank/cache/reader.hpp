#pragma once

#include "dsm/rank/cache/hints.hpp"

namespace plenum::dsm {

/// Reads a region: in place from home blocks and valid copies, through new copies where they pay, and else at the
/// homes. What it gives includes the rank's own writes.
class Reader {
 public:
  explicit Reader(Region& region) : region_(region), hints_(region) {}

  /// With `may_hint`, later loads near it may take no call.
  void read_element(const Coordinates& index, std::uint64_t offset, std::byte* out, bool may_hint, TracedAccess&);
  void read_box(const Bounds&, std::byte* out, TracedAccess&, bool may_copy = true);
  /// `indices` has the array's number of dimensions for each of `count` elements.
  void gather(const std::size_t* indices, std::size_t count, Hull, std::byte* out, TracedAccess&);
  void prefetch(const Bounds&);

  /// Open views that store into copies, which may so be newer than the homes.
  std::atomic<int> views_storing_to_copies = 0;
  /// Open views that each load must consult first.
  std::atomic<int> private_views = 0;

 private:
  struct Miss {
    std::uint64_t block, offset;
    std::byte* out;
  };

  bool may_skip_calls() const { return !region_.is_shadowed() && private_views == 0; }
  bool worth_copying(std::uint64_t blocks) const;
  bool read_copy(std::uint64_t block, Run, std::byte* out) const;
  bool read_in_place(std::uint64_t offset, std::byte* out, bool may_hint);
  void read_exactly(detail::FunctionRef<void(detail::FunctionRef<void(Run, std::byte*)>)> runs, TracedAccess&);
  void read_misses(const std::vector<Miss>&, bool must_copy, TracedAccess&);

  Region& region_;
  Hints hints_;
};

/// The row-major offset of an index with the array's own number of dimensions.
inline std::uint64_t offset_of(const detail::ArraySpec& spec, const std::size_t* index) {
  if (spec.dimensions == 1) return index[0];
  std::uint64_t offset = 0;
  for (std::size_t d = 0; d < spec.dimensions; ++d) offset = offset * spec.shape[d] + index[d];
  return offset;
}

}  // namespace plenum::dsm
