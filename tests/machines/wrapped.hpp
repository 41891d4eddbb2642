#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "support/job.hpp"

namespace plenum::test {

using Words = std::vector<std::string>;
using testing::HasSubstr;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// A script that gets the words after it as "$@", and its place in the job as $rank.
inline Words shell(const std::string& script) {
  return {"bash", "-ec", "rank=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}}; " + script, "wrapper"};
}

inline Words scenario(const std::string& name) { return {program("machine-scenario"), name}; }

inline bool may_run(const Words& wrapper) { return run({.command = wrapper + Words{"true"}}).status == 0; }

}  // namespace plenum::test
