#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <tuple>
#include <vector>

#include "trace/diagnose/delays.hpp"
#include "trace/diagnose/run_facts.hpp"
#include "trace/model/event_table.hpp"

namespace plenum::trace {

/// Finds slow workers, and chunks that the rest of a pool waits for at the end of a run.
class PoolRuns {
 public:
  explicit PoolRuns(const RunFacts& facts) : facts_(facts) {}

  void add(const EventTable& table);
  void report(std::vector<Finding>& findings) const;

 private:
  // What one worker did in one run, apart from duplicates.
  struct Shift {
    std::uint64_t chunks = 0;
    std::uint64_t tasks = 0;
    std::int64_t busy_ns = 0;
    double best_pace = std::numeric_limits<double>::max();  // seconds a task, in its fastest chunk
    bool superseded = false;
    bool lost = false;
    Event last{};
  };

  struct Run {
    std::int64_t begin_ns = std::numeric_limits<std::int64_t>::max();
    std::int64_t committed_ns = 0;
    bool duplicates = false;
    std::map<std::int32_t, Shift> shifts;
  };

  // What one worker cost one pool, over all its runs.
  struct Blame {
    double seconds = 0;
    double overtime = 0;  // the worker's own, beyond what the others would have needed
    double runs = 0;
    double worst_seconds = 0;
    double pace = 0;  // these describe the worst run
    double others_pace = 0;
    bool duplicates = false;
    Event last{};
    Delays waits;  // the parts of `seconds`, a run each
  };
  using Blames = std::map<std::tuple<std::uint32_t, Fault, std::int32_t>, Blame>;

  bool kept(std::uint64_t run) const;
  void judge(std::uint32_t pool, const Run& run, Blames& blames) const;
  Finding describe(std::uint32_t pool, Fault fault, std::int32_t rank, const Blame& blame) const;

  const RunFacts& facts_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, Run> runs_;  // by pool and number
  std::size_t shifts_ = 0;
  std::uint64_t thinning_ = 1;  // about one run in this many is kept
};

}  // namespace plenum::trace
