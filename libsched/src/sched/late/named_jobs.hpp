#pragma once

#include <plenum/sched/late_workers.hpp>

#include <string>

namespace plenum::sched {

/// The file that a job was loaded from, or nothing if it is the program's. Throws UsageError if there is no such job.
std::string plugin_of(const std::string& job);

/// Throws UsageError for an unknown job or wrong types, and whatever the job's own code throws.
detail::ErasedTask make_task(const detail::JobCall& call, const JobContext& context);

/// Empty if the job lacks the call's function, or is unknown.
detail::ErasedCombine combiner_for(const detail::JobCall& call);
bool has_jobs();

/// With its registry's full path. Throws UsageError if it cannot be met.
Growth checked(Growth growth, bool job_invites);

}  // namespace plenum::sched
