#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <unordered_map>
#include <vector>

#include "trace/diagnose/run_facts.hpp"
#include "trace/model/event_table.hpp"

namespace plenum::trace {

/// Finds ranks that keep their group waiting. A phase is the time between two collective calls, and a rank's work in
/// it is what it spent neither waiting in Plenum nor in a pool. Of its threads' waits, the longest count.
/// Needs a rank's rows in order of time.
class Phases {
 public:
  explicit Phases(const RunFacts& facts);

  void add(const EventTable& table);
  void report(std::vector<Finding>& findings);

 private:
  // Where the current phase began for the rank's groups of one size.
  struct Start {
    std::size_t group_size;
    std::int64_t time_ns;
    std::int64_t waited_ns;
  };

  struct Waits {
    std::int64_t all_ns = 0;
    std::int64_t for_news_ns = 0;  // the part in Variable::wait(), which holds up no other thread
  };

  struct Rank {
    std::int64_t waited_ns = 0;
    std::map<std::uint32_t, Waits> threads;  // since its last collective call; not yet in waited_ns
    std::vector<Start> starts{{std::numeric_limits<std::size_t>::max(), 0, 0}};  // the largest group first
    std::unordered_map<std::uint32_t, std::uint64_t> phases;                     // how many of each group's have ended
  };

  struct Work {
    std::uint64_t phase;
    std::uint32_t slot;
    float weight;  // the number of phases that it stands for
    double seconds;
  };

  static void count_waits(Rank& rank, std::uint32_t arriving_thread);
  void end_phase(std::size_t slot, std::uint32_t group, std::int64_t arrived_ns, std::int64_t left_ns);
  void report(std::uint32_t group, std::vector<Work>& work, std::vector<Finding>& findings) const;

  const RunFacts& facts_;
  std::vector<Rank> ranks_;
  std::uint64_t thinning_ = 1;                                 // of short phases, about one in this many is kept
  std::unordered_map<std::uint32_t, std::vector<Work>> work_;  // by group
  std::vector<double> bytes_;                                  // by slot, in all its accesses
};

}  // namespace plenum::trace
