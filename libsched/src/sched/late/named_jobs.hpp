#pragma once

#include <plenum/sched/late_workers.hpp>

#include <string>

namespace plenum::sched {

/// The file that a job was loaded from, or nothing if it is the program's. Throws UsageError if there is no such job.
std::string plugin_of(const std::string& job);

/// Throws UsageError for an unknown job or wrong types, and whatever the job's own code throws.
detail::ErasedTask make_task(const detail::JobCall& call, const JobContext& context);

/// Whether this build's MPI can connect jobs that were started apart.
bool can_use_daemons();
inline constexpr const char* why_no_daemons =
    "daemons need Open MPI 4: this build's MPI cannot safely connect jobs that were started apart, though it can spawn "
    "workers";

/// With its registry's full path. Throws UsageError if it cannot be met.
Growth checked(Growth growth);

}  // namespace plenum::sched
