#pragma once

#include "plenum/trace.hpp"
#include "trace/query/query.hpp"

namespace plenum::trace {

Query parse_query(const TraceQuery& query);

/// The totals as users see them. The result does not depend on the order in which parts were merged.
TraceSummary digest(const Summary& summary);

}  // namespace plenum::trace
