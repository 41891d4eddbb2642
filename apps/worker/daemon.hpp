#pragma once

#include "offer.hpp"

namespace plenum::worker {

/// Serves one job after another, until SIGTERM or SIGINT. Throws UsageError if it cannot start.
void run_daemon(Offer offer);

}  // namespace plenum::worker
