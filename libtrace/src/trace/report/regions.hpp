#pragma once

#include <string>
#include <vector>

#include "trace/report/layout.hpp"

namespace plenum::trace {

/// Writes `regions`, the longest first, with `counters` and `missing_counters`, and says in `aggregated` what it has
/// left out.
void write_regions(JsonWriter& json, const PageLayout& layout, std::vector<std::string>& aggregated);

}  // namespace plenum::trace
