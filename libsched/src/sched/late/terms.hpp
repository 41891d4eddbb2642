#pragma once

#include "sched/protocol/settings.hpp"

#include <string>
#include <vector>

namespace plenum::sched {

/// The job of plenum-farm's commands, which plenum-worker registers if its owner allows them.
inline constexpr const char* commands_job = "plenum-farm";

/// What a machine's owner allows its workers.
struct Terms {
  std::string name{};
  std::vector<std::string> labels{}, plugins{};
  bool allows_shipped_code = false;
  /// How long a worker tries to reach a job that it has lost.
  Time patience = std::chrono::minutes(1);
  bool is_spawned = false;  ///< by the job itself, whose plugins it loads from their paths
  bool is_quiet = false;

  /// On standard error, unless it is quiet.
  void say(const std::string& text) const;
};

}  // namespace plenum::sched
