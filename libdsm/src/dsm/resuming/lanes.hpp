#pragma once

#include "dsm/keeper/office.hpp"

namespace plenum::dsm {

/// Does a keeper's errands on a thread for each lane, and wakes its server after each.
std::unique_ptr<keeper::Errands> start_lanes(ServiceHost&);

}  // namespace plenum::dsm
