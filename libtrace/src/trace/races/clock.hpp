#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace plenum::trace {

/// For each strand, the last of its ticks that comes before some moment. Ticks count from 1.
class VectorClock {
 public:
  std::uint32_t operator[](std::uint32_t strand) const { return strand < ticks_.size() ? ticks_[strand] : 0; }

  void raise(std::uint32_t strand, std::uint32_t tick) {
    if (strand >= ticks_.size()) ticks_.resize(strand + 1);
    ticks_[strand] = std::max(ticks_[strand], tick);
  }
  void join(const VectorClock& other) {
    if (other.ticks_.size() > ticks_.size()) ticks_.resize(other.ticks_.size());
    for (std::size_t strand = 0; strand < other.ticks_.size(); ++strand)
      ticks_[strand] = std::max(ticks_[strand], other.ticks_[strand]);
  }

 private:
  std::vector<std::uint32_t> ticks_;
};

}  // namespace plenum::trace
