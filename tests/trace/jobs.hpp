#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "samples.hpp"
#include "support/job.hpp"

namespace plenum::trace::test {

using app::Json;
using plenum::test::Job;
using plenum::test::Outcome;
using plenum::test::program;
using plenum::test::RunningJob;
using plenum::test::Scratch;
using plenum::test::skipped;
using testing::HasSubstr;

/// Runs plenum-trace, started as `how` says.
inline Outcome tool(const std::vector<std::string>& arguments, Job how = {}) {
  how.command = {program("plenum-trace")};
  how.command.insert(how.command.end(), arguments.begin(), arguments.end());
  how.options.clear();
  return plenum::test::run(how);
}

inline Json tool_json(std::vector<std::string> arguments, const Job& how = {}) {
  arguments.emplace_back("--json");
  const Outcome outcome = tool(arguments, how);
  EXPECT_EQ(outcome.status, 0) << outcome;
  return outcome.json();
}

inline Outcome python(const std::vector<std::string>& arguments) {
  Job job{.command = {PLENUM_PYTHON}};
  job.command.insert(job.command.end(), arguments.begin(), arguments.end());
  return plenum::test::run(job);
}

inline Json read_with_h5py(const std::string& folder) {
  const Outcome outcome = python({plenum::test::source_file("tests/trace/read_with_h5py.py"), folder});
  EXPECT_EQ(outcome.status, 0) << outcome;
  return outcome.json();
}

inline void expect_sound_times(Trace& trace) {
  std::map<std::pair<int, std::uint32_t>, std::int64_t> latest;
  std::size_t faults = 0;
  trace.scan(
      {.columns = column::time_ns | column::duration_ns | column::rank | column::thread}, [&](const EventTable& t) {
        for (std::size_t i = 0; i < t.rows; ++i) {
          const bool backwards = t.time_ns[i] < std::exchange(latest[{t.rank[i], t.thread[i]}], t.time_ns[i]);
          faults += backwards || t.time_ns[i] < t.duration_ns[i] || t.time_ns[i] > trace.summary().end_ns ? 1 : 0;
        }
        return true;
      });
  EXPECT_EQ(faults, 0U) << "rows run backwards, or lie outside the run";
}

}  // namespace plenum::trace::test
