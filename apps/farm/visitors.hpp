#pragma once

#include "farm/messages.hpp"

#include <map>

namespace plenum::farm {

/// What the office's late workers are in the middle of, so as to check what they say before the office acts on it.
class Visitors {
 public:
  struct Visitor {
    bool has_claim = false, runs = false, is_turned_away = false;
    int untaken = 0;
  };

  /// Throws Corrupt.
  void vet(int guest, Bytes message);
  /// Whether it has just said that it lacks a program. It would fail the commands faster than others run them.
  bool is_turned_away(int guest) const { return visitors_.at(guest).is_turned_away; }
  /// For all that the office receives, from anyone.
  void overhear(Bytes message);
  /// For all that the office sends, to anyone.
  void note(int worker, Bytes message);
  /// Returns what it was in the middle of.
  Visitor forget(int guest);

 private:
  std::map<int, Visitor> visitors_;
  std::uint64_t tasks_ = 0;
  bool ranks_lack_programs_ = false;  ///< then the fault is the commands'
};

}  // namespace plenum::farm
