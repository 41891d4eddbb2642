#pragma once

#include "base/options.hpp"
#include "trace/model/settings.hpp"

namespace plenum::dsm {

/// The options that say what is traced, which write to `settings`.
std::vector<Option> trace_options(trace::Settings& settings);

}  // namespace plenum::dsm
