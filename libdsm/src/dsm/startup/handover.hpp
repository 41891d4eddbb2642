#pragma once

#include "base/file.hpp"
#include "dsm/startup/communicator.hpp"

#include <optional>

namespace plenum::dsm {

/// Collective. Each process gets the `file` of the process that it names, which may be itself. All throw ResourceError
/// if one cannot.
base::Descriptor hand_over(const Communicator&, std::optional<int> giver, const base::Descriptor& file);

/// Collective. The first process of `comm` that can hand files to this one. `host` is comm.node().
int first_within_reach(const Communicator& comm, const Communicator& host);

}  // namespace plenum::dsm
