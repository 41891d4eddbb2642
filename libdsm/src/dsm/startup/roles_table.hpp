#pragma once

#include "dsm/startup/topology.hpp"

namespace plenum::dsm {

/// Collective. The first process prints a line for each: where it runs and what it does, and for a server the `memory`
/// and `cache` of its domain.
void show_roles(const Communicator&, const Placement&, const Topology&, std::uint64_t memory, std::uint64_t cache);

}  // namespace plenum::dsm
