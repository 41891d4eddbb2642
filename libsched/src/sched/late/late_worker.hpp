#pragma once

#include "dsm/service/service.hpp"
#include "sched/late/channel.hpp"
#include "sched/late/terms.hpp"

namespace plenum::sched {

/// The scratch word for the current run's task_timeout, in nanoseconds.
inline constexpr std::size_t timeout_word = 1;
/// Counts runs, since the same task of two runs must not be timed as one.
inline constexpr std::size_t run_word = 2;

/// Makes this process compute for the job at the other end of its keeper's connection, until the channel ends.
[[noreturn]] void be_late_worker(Channel channel, const Terms& terms, dsm::Scratch& scratch);

}  // namespace plenum::sched
