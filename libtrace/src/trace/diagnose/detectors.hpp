#pragma once

#include <cstdint>
#include <vector>

#include "trace/diagnose/excerpts.hpp"

namespace plenum::trace {

// Each appends what it finds on one object.

/// False sharing, ping-pong and hot spots. `effort` bounds the replay.
void examine_array(const RunFacts& facts, std::uint32_t object, std::span<const Excerpt> excerpts, std::size_t effort,
                   std::vector<Finding>& findings);
/// Ping-pong and hot spots, from totals alone.
void examine_variable(const RunFacts& facts, std::uint32_t object, std::vector<Finding>& findings);
/// Contention: from the order of waits and holds or, without excerpts, from totals.
void examine_mutex(const RunFacts& facts, std::uint32_t object, std::span<const Excerpt> excerpts,
                   std::vector<Finding>& findings);

/// Objects that ranks outside their group use heavily, from totals alone.
void examine_groups(const RunFacts& facts, std::vector<Finding>& findings);

}  // namespace plenum::trace
