#pragma once

#include "farm/messages.hpp"

#include <map>

namespace plenum::farm {

/// What the office's late workers are in the middle of, so as to check what they say before the office acts on it.
class Visitors {
 public:
  /// Throws Corrupt.
  void vet(int guest, Bytes message);
  /// For all that the office sends, to anyone.
  void note(int worker, Bytes message);
  /// Returns whether it has a claim.
  bool forget(int guest);

 private:
  struct Visitor {
    bool has_claim = false, runs = false;
    int untaken = 0;
  };

  std::map<int, Visitor> visitors_;
  std::uint64_t tasks_ = 0;
};

}  // namespace plenum::farm
