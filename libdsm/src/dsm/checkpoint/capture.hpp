#pragma once

#include "dsm/checkpoint/part.hpp"
#include "dsm/keeper/messages.hpp"

namespace plenum::dsm::snapshot {

/// Saves a part, and tells the domain's keeper how that went. It is done with the objects when it returns: where memory
/// allows it has only copied them by then, and the rest goes on in the background.
void capture(Session&, const Items&, store::Contents, const keeper::Part&);

}  // namespace plenum::dsm::snapshot
