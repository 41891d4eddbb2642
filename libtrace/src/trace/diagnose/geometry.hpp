#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/block_grid.hpp"
#include "trace/diagnose/excerpts.hpp"

namespace plenum::trace {

/// Bounds on the elements that some accesses touched. Two that do not overlap certainly have none in common.
struct Footprint {
  IndexBox box{};
  std::uint64_t first = 0;  // in row-major order
  std::uint64_t last = 0;
  std::uint64_t residues = 0;  // of element numbers, a bit each: tells apart ranks that take every n-th. 0 if empty

  bool empty() const { return residues == 0; }
  bool interleaves(const Footprint& other) const;
  bool overlaps(const Footprint& other) const { return (residues & other.residues) != 0 && interleaves(other); }
  void include(const Footprint& other);
};

/// An array's blocks and their homes, as they are or would be in several domains.
class Geometry {
 public:
  /// A block, and how many others it stands for.
  struct Sampled {
    std::uint64_t block;
    double weight;
  };

  Geometry(const RunFacts& facts, const ObjectInfo& array);

  /// Whether the trace describes the array fully. If not, nothing else may be called.
  bool known() const { return blocks() > 0; }
  std::uint64_t blocks() const { return grid_.blocks(); }

  Footprint footprint(const Touch& touch) const;
  /// The blocks under a footprint. Of many, those at its edges and an even sample of the rest.
  void blocks_under(const Footprint& footprint, std::vector<Sampled>& out) const;
  IndexBox box_of_block(std::uint64_t block) const;
  /// The bytes of `box` that lie in the block.
  double bytes_within(const IndexBox& box, std::uint64_t block) const;
  /// The party that is home to the block.
  std::int32_t home(std::uint64_t block) const;

 private:
  const ObjectInfo& array_;
  BlockGrid grid_;
  std::uint64_t modulus_ = 64;
  std::vector<std::int32_t> homes_;  // the party of each member or, under Home::cyclic, each party once
};

}  // namespace plenum::trace
