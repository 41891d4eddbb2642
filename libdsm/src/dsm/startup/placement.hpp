#pragma once

#include "dsm/common/job.hpp"
#include "dsm/options/settings.hpp"

#include <vector>

namespace plenum::dsm {

/// Where a process runs. Both are numbered over the whole job, in order of their first process.
struct Spot {
  int node = 0, numa = 0;
};

/// What a process does. A field is `none` where it has no such part.
struct Role {
  static constexpr int none = -1;
  int rank = none;     ///< in the world group
  int domain = none;   ///< that it computes in or serves
  int manager = none;  ///< that it hosts
  bool serves = false;

  bool computes() const { return rank != none; }
};

struct Placement {
  std::vector<Role> roles;      ///< by process
  std::vector<int> servers;     ///< the process of each domain's server
  std::vector<int> reports_to;  ///< each domain's manager, if the job is traced
  Job job;
};

/// Gives every process its role. Domain 0 is that of rank 0. Throws UsageError if the options cannot be met.
Placement place(const std::vector<Spot>& processes, const Settings&);

}  // namespace plenum::dsm
