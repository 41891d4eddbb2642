#pragma once

#include "job.hpp"

namespace plenum::launcher {

struct History {
  Result last;
  std::uint64_t restarts = 0;
};

/// As run_job(), but again after each loss, as often as the request allows, and without the hosts that have failed.
History run_with_restarts(Request, const Command& first, bool quiet_output);

}  // namespace plenum::launcher
