#pragma once

#include <string>

namespace plenum::launcher {

/// The option that traces a job to this directory. Throws UsageError if no option can name it.
std::string trace_option(const std::string& directory);

/// The value of LD_PRELOAD for a traced job with these options. Throws UsageError if a library is missing.
std::string trackers_for(const std::string& options);

}  // namespace plenum::launcher
