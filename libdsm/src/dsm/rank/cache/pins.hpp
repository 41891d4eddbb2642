#pragma once

#include "dsm/rank/region/region.hpp"

namespace plenum::dsm {

/// Keeps copies from eviction.
class Pins {
 public:
  Pins(const Region&, std::vector<BlockSpan> blocks);
  ~Pins();
  Pins(const Pins&) = delete;
  Pins& operator=(const Pins&) = delete;

  /// Makes the copies fit for the purpose. What they then hold will do, even if they are invalidated at once.
  void open(message::Open::Purpose, TracedAccess&) const;
  const std::vector<BlockSpan>& blocks() const { return blocks_; }
  bool empty() const { return blocks_.empty(); }

 private:
  const Region& region_;
  std::vector<BlockSpan> blocks_;
};

/// The blocks of a box that are not at home.
std::vector<BlockSpan> foreign_blocks(const Region&, const Bounds&);

}  // namespace plenum::dsm
