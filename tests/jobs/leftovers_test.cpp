#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "support/job.hpp"

namespace plenum::test {
namespace {

std::set<std::string> shared_mappings(const std::vector<pid_t>& processes) {
  std::set<std::string> names;
  for (const pid_t process : processes) {
    std::istringstream lines(read_file("/proc/" + std::to_string(process) + "/maps"));
    for (std::string line; std::getline(lines, line);) {
      const std::size_t name = line.find('/');
      if (line.find(" rw-s ") != std::string::npos && name != std::string::npos) names.insert(line.substr(name));
    }
  }
  return names;
}

// The kernel frees a segment with no name when its last process dies, however it dies.
TEST(KilledJob, LeavesNoFileOrSegment) {
  const Scratch temporary;
  RunningJob job({.command = {program("job-scenario"), "hold_an_array"},
                  .ranks = 4,
                  .options = "servers=2",
                  .transport = "tcp",
                  .environment = {"TMPDIR=" + temporary.path().string()}});
  job.wait_for_output("holding");
  const std::set<std::string> mappings = shared_mappings(job.processes());
  job.kill();
  EXPECT_NE(job.wait().status, 0);

  const auto belongs_to_mpi = testing::ContainsRegex("/(ompi|prte|pmix)[^/]*(/|$)");
  EXPECT_THAT(mappings, testing::Contains(testing::StartsWith("/memfd:")));
  EXPECT_THAT(mappings, testing::Each(testing::AnyOf(testing::EndsWith(" (deleted)"), belongs_to_mpi)));
  for (const auto& entry : std::filesystem::directory_iterator(temporary.path())) {
    EXPECT_THAT(entry.path().string(), belongs_to_mpi);
  }
}

}  // namespace
}  // namespace plenum::test
