#pragma once

#include <cstdint>
#include <vector>

#include "trace/diagnose/excerpts.hpp"

namespace plenum::trace {

class Homes;

inline constexpr std::string_view advice_on_counters =
    "If this counter deals out work, let a `Pool` do that, or claim many items with each `fetch_add()`. If it only "
    "counts, add up in private and combine once with `accumulate()` or `allreduce()`.";

// Each appends what it finds on one object.

/// False sharing, ping-pong and hot spots. `effort` bounds the replay.
void examine_array(const RunFacts& facts, std::uint32_t object, std::span<const Excerpt> excerpts, std::size_t effort,
                   std::vector<Finding>& findings);
/// The hot spots of an array that examine_array() cannot replay.
void examine_tickets(const RunFacts& facts, std::uint32_t object, std::span<const Excerpt> excerpts,
                     std::vector<Finding>& findings);
/// Bad layouts. True if the ranks' own accesses show one, which then explains whatever its blocks suffer.
bool examine_layout(const RunFacts& facts, std::uint32_t object, std::span<const Excerpt> excerpts,
                    std::vector<Finding>& findings);
/// The same for tasks.
void examine_tasks(const RunFacts& facts, std::uint32_t object, const Homes& homes, std::span<const Excerpt> excerpts,
                   std::vector<Finding>& findings);
/// Ping-pong and hot spots, from totals alone.
void examine_variable(const RunFacts& facts, std::uint32_t object, std::vector<Finding>& findings);
/// Contention: from the order of waits and holds or, without excerpts, from totals.
void examine_mutex(const RunFacts& facts, std::uint32_t object, std::span<const Excerpt> excerpts,
                   std::vector<Finding>& findings);

/// Objects that ranks outside their group use heavily, from totals alone.
void examine_groups(const RunFacts& facts, std::vector<Finding>& findings);

}  // namespace plenum::trace
