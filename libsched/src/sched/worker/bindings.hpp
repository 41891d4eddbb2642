#pragma once

#include "dsm/common/job.hpp"
#include "sched/protocol/messages.hpp"

#include <plenum/sched/place.hpp>

#include <cstddef>
#include <functional>
#include <vector>

namespace plenum::sched {

/// The endpoints of these ranks of the world group, sorted.
Intervals endpoints(std::vector<int> ranks);

/// Asks `place` about each task of `join`, and fills in its bindings. `members` are in the group's order.
void bind_tasks(Join& join, const std::function<Place(std::size_t)>& place, const std::vector<int>& members,
                const dsm::Job& job);

}  // namespace plenum::sched
