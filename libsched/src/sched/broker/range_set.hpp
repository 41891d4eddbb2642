#pragma once

#include "sched/protocol/interval.hpp"

#include <cstdint>
#include <map>

namespace plenum::sched {

/// A set of numbers, whose memory grows with its gaps and not with its size.
class RangeSet {
 public:
  std::uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  /// The lowest and the highest interval of a set that is not empty.
  Interval front() const { return {begins_.begin()->second, begins_.begin()->first}; }
  Interval back() const { return {begins_.rbegin()->second, begins_.rbegin()->first}; }

  bool intersects(Interval part) const;
  /// The parts of `within` that are not in the set.
  Intervals gaps(Interval within) const;
  /// Those that are.
  Intervals parts(Interval within) const;

  void insert(Interval part);
  void erase(Interval part);

 private:
  std::map<std::uint64_t, std::uint64_t> begins_;  // by end; no two intervals touch
  std::uint64_t size_ = 0;
};

}  // namespace plenum::sched
