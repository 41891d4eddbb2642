#pragma once

#include <optional>
#include <set>
#include <string>

namespace plenum::armci {

/// Global Arrays does not tell ARMCI what an allocation is for. But it enters the array in its table first, so this
/// asks it, if the program has it, for the array that is new there.
class GaNames {
 public:
  struct Array {
    long handle;
    std::string name;
  };

  std::optional<Array> newest();
  /// The array's memory has been freed, so its handle may come again.
  void forget(long handle) { seen_.erase(handle); }

 private:
  std::set<long> seen_;
};

}  // namespace plenum::armci
