#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace plenum::threads {

/// What the program and libraries that are now loaded mean for the tracker.
class Survey {
 public:
  Survey();

  /// Whether this code is Plenum's or MPI's, whose locks order threads only by chance.
  bool is_plumbing(const void* address) const;
  /// A function that shows the program to have latches, futures, OpenMP tasks or the like, which synchronise with no
  /// call that is seen. Null if it uses none.
  const char* unseen_order() const { return unseen_order_; }

 private:
  std::vector<std::pair<std::uintptr_t, std::uintptr_t>> plumbing_;  // ends and beginnings, sorted
  const char* unseen_order_ = nullptr;
};

}  // namespace plenum::threads
