#pragma once

// What the runtime and plenum-run tell each other.

#include <string_view>

namespace plenum::dsm::notice {

/// Set for a job that plenum-run has started again.
inline constexpr const char* restart_variable = "PLENUM_RUN_RESTART";

// Parts of the runtime's messages.
inline constexpr std::string_view silence = "has been silent for a lease";
inline constexpr std::string_view saved = "the job's state in ";
inline constexpr std::string_view finished = "the job has finished after all, and removes its state";

}  // namespace plenum::dsm::notice
