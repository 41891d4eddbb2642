#pragma once

#include "sched/late/registry.hpp"
#include "support/job.hpp"
#include "support/scratch.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

namespace plenum::test {

using Words = std::vector<std::string>;

class LateWorkers : public testing::Test {
 protected:
  Job job(Words command, int ranks = 0, const std::string& options = {}) const {
    command.front() = program(command.front());
    return {.command = command,
            .ranks = ranks,
            .options = "lease=4s listen=127.0.0.1 " + options,
            .environment = {"PLENUM_REGISTRY=" + registry.path().string()}};
  }
  /// So that wait_for_output() sees its standard error.
  static Job with_one_output(Job job) {
    job.command.insert(job.command.begin(), {"sh", "-c", "exec \"$@\" 2>&1", "sh"});
    return job;
  }

  /// Its standard output, once it has succeeded and left no process behind.
  static std::string output_of(const Job& job) {
    RunningJob running(job);
    const Outcome outcome = running.wait();
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("nonsense")));
    while (!running.processes().empty()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return outcome.out;
  }

  std::string bits_alone() const {
    const std::string text = output_of(job({"sched_grower", "mixed", "0", "0", "0", "0"}));
    return text.substr(text.find("bits"));
  }

  Scratch scratch;
  sched::Registry registry{scratch / "registry"};
};

}  // namespace plenum::test
