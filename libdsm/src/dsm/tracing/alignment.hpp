#pragma once

#include "dsm/startup/communicator.hpp"
#include "dsm/startup/placement.hpp"
#include "trace/record/clock.hpp"

namespace plenum::dsm {

/// A node's counter, and what to add to it to get the first node's time.
struct NodeClock {
  trace::Calibration calibration;
  std::int64_t offset_ns = 0;
};

/// Collective. The processes of a node get the same clock, which agrees with the others' to within half a round trip
/// for each level of a tree over the nodes. What error is left, RunClock::observe() takes out where it would show.
NodeClock align_clocks(const Communicator&, const std::vector<Spot>&);

}  // namespace plenum::dsm
