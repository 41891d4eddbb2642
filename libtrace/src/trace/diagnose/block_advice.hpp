#pragma once

#include <cstdint>
#include <vector>

#include "trace/diagnose/geometry.hpp"

namespace plenum::trace {

/// Works out the layout that ends an array's false sharing.
class BlockAdvice {
 public:
  BlockAdvice(const ObjectInfo& array, std::size_t members);

  /// Takes the parts of one block that different ranks use.
  void separate(std::vector<Footprint> parts);
  /// Sets the finding's advice and, if one block shape separates all parts, its block.
  void give(Finding& finding) const;

 private:
  std::vector<std::uint64_t> block() const;

  const ObjectInfo& array_;
  std::uint64_t members_;
  EvenSplit shares_;
  std::vector<std::uint64_t> cuts_;  // by dimension, the greatest common divisor of the edges between parts
  bool interleaved_ = false;
  bool along_shares_ = true;  // every edge is one of local_range()
};

}  // namespace plenum::trace
