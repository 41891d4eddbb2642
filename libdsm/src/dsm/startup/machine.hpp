#pragma once

#include "dsm/memory/ceilings.hpp"

#include <string>
#include <vector>

namespace plenum::dsm {

/// What the calling thread may use of its machine.
struct Allotment {
  std::vector<unsigned> processors;
  std::string processor_list;  ///< the same, such as "0-3,8"
  int cores = 0;               ///< that those belong to
  /// The first NUMA node that has any of them. Where an unbound thread happens to run would differ between launches.
  int numa = 0;
  std::vector<Ceiling> memory;  ///< never empty; the lowest is first
};

/// Throws ResourceError.
Allotment find_allotment();

}  // namespace plenum::dsm
