#pragma once

#include "dsm/runtime/communicator.hpp"
#include "trace/store/file.hpp"

#include <optional>

namespace plenum::dsm {

/// Collective. Each process gets the `file` of the process that it names, which may be itself. All throw ResourceError
/// if one cannot.
trace::Descriptor hand_over(const Communicator&, std::optional<int> giver, const trace::Descriptor& file);

/// Collective. The first process of `comm` that can hand files to this one. `host` is comm.node().
int first_within_reach(const Communicator& comm, const Communicator& host);

}  // namespace plenum::dsm
