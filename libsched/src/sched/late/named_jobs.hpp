#pragma once

#include "base/wire.hpp"
#include "sched/protocol/plugin.hpp"

#include <plenum/sched/late_workers.hpp>

#include <optional>
#include <string>

namespace plenum::sched {

/// Throws UsageError if there is no such job.
Plugin plugin_of(const std::string& job);
/// Nothing if it cannot be read, or is larger than a plugin may be.
std::optional<base::Buffer> read_plugin(const std::string& file);
/// Likewise.
std::string hash_of_plugin(const std::string& file);

/// Throws UsageError for an unknown job or wrong types, and whatever the job's own code throws.
detail::ErasedTask make_task(const detail::JobCall& call, const JobContext& context);

/// Empty if the job lacks the call's function, or is unknown.
detail::ErasedCombine combiner_for(const detail::JobCall& call);
bool has_jobs();

/// With its registry's full path. Throws UsageError if it cannot be met.
Growth checked(Growth growth, bool job_invites);

}  // namespace plenum::sched
