#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/diagnose/finding.hpp"
#include "trace/report/layout.hpp"

namespace plenum::trace {

/// Of the findings that fit on the page.
std::vector<std::uint32_t> objects_of_findings(const Diagnosis& diagnosis);

/// Writes `findings`, each with the section that shows it and what each band waited for its object, and says in
/// `aggregated` what it has left out.
void write_findings(JsonWriter& json, const PageLayout& layout, const Diagnosis& diagnosis,
                    std::vector<std::string>& aggregated);

}  // namespace plenum::trace
