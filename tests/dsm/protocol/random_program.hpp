#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace plenum::test {

/// A job and what its ranks do, each part given by a seed, so that a failing program shrinks by dropping steps.
struct RandomProgram {
  std::uint64_t layout;
  std::vector<std::uint64_t> steps;
};

/// What runs have checked, to show that they check something.
struct Coverage {
  std::uint64_t reads = 0, foreign_reads = 0, messages = 0, threaded = 0, faces = 0, refused_views = 0;
};

/// Runs the program on the simulated cluster, and compares all that it reads with plain memory.
/// Returns the first difference, or nothing.
std::string check_program(const RandomProgram&, std::uint64_t schedule, Coverage&);

}  // namespace plenum::test
