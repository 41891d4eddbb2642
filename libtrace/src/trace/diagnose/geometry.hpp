#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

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

/// "[0:64, 3]".
std::string to_string(const IndexBox& box);

/// Items cut into consecutive parts whose sizes differ by at most one, the larger first, as local_range() does.
struct Shares {
  std::uint64_t items = 0;
  std::uint64_t parts = 1;

  std::uint64_t begin(std::uint64_t part) const { return part * (items / parts) + std::min(part, items % parts); }
  std::uint64_t part_of(std::uint64_t item) const {
    const std::uint64_t small = items / parts;
    return item < begin(items % parts) ? item / (small + 1) : (item - items % parts) / small;
  }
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
  bool known() const { return blocks_ > 0; }
  std::uint64_t blocks() const { return blocks_; }

  Footprint footprint(const Touch& touch) const;
  /// The blocks under a footprint. Of many, those at its edges and an even sample of the rest.
  void blocks_under(const Footprint& footprint, std::vector<Sampled>& out) const;
  IndexBox box_of_block(std::uint64_t block) const;
  /// The bytes of `box` that lie in the block.
  double bytes_within(const IndexBox& box, std::uint64_t block) const;
  /// The party that is home to the block.
  std::int32_t home(std::uint64_t block) const;

 private:
  /// Which block along dimension `d` has the index.
  std::uint64_t block_at(std::size_t d, std::uint64_t index) const;

  const ObjectInfo& array_;
  Shares shares_;                          // of dimension 0; blocks start afresh at each
  std::array<std::uint64_t, 4> across_{};  // blocks along each dimension
  std::uint64_t blocks_ = 0;
  std::uint64_t modulus_ = 64;
  std::vector<std::int32_t> homes_;  // the party of each member or, under Home::cyclic, each party once
};

}  // namespace plenum::trace
