#pragma once

#include <string>
#include <vector>

#include "trace/diagnose/finding.hpp"
#include "trace/views/views.hpp"

namespace plenum::trace {

/// Writes one self-contained HTML page of under 5 MB to the request's sink, and returns the diagnosis on it.
Diagnosis write_report(Trace& trace, const ViewRequest& request, const Network& network);

}  // namespace plenum::trace
