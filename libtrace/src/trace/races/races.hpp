#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "trace/views/views.hpp"

namespace plenum::trace {

/// Two places in a program whose accesses to an array race, with the first case of it.
struct Race {
  struct Side {
    std::int32_t rank = 0;
    std::optional<std::uint32_t> thread{};
    std::int64_t task = no_task;
    std::string_view kind{};
    std::string where{};
  };

  std::uint32_t object = no_object;
  IndexBox indices{};  // around the elements of the first case
  Side first{}, second{};
  std::uint64_t count = 0;  // of all cases, element by element
};

struct RaceCheck {
  std::vector<Race> races;  // in the order in which they first happened
  std::uint64_t accesses = 0;
  std::vector<std::string> notes;
};

/// Checks the scan's objects, for races that one of its ranks has a part in. Throws UsageError unless the trace is
/// exact and lacks no events.
RaceCheck find_races(Trace& trace, const Scan& filters);

void print_races(const Summary& summary, const RaceCheck& check, const ViewRequest& request);

}  // namespace plenum::trace
