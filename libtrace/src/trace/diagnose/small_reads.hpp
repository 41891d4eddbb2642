#pragma once

#include <map>
#include <vector>

#include "trace/diagnose/run_facts.hpp"

namespace plenum::trace {

/// Finds lines that wait for one small box after another, from whichever arrays, so that round trips are all the cost.
class SmallReads {
 public:
  explicit SmallReads(const RunFacts& facts) : facts_(facts), phases_(facts.slots().size() + 1, 1) {}

  void add(const EventTable& table);
  void report(SourceLines& lines, std::vector<Finding>& findings) const;

 private:
  struct Reads {
    double calls = 0, bytes = 0, waited = 0;
    double phases = 0;  // that have any of them
    std::uint64_t last_phase = 0;
  };
  struct Place {
    std::map<std::size_t, Reads> by_slot;
    std::map<std::uint32_t, double> waited_by_array;
  };

  const RunFacts& facts_;
  std::vector<std::uint64_t> phases_;  // by slot: the present one, counted by collective calls
  std::map<std::uint32_t, Place> sites_;
};

}  // namespace plenum::trace
