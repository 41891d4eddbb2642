#pragma once

#include <map>
#include <vector>

#include "trace/diagnose/run_facts.hpp"

namespace plenum::trace {

/// Finds arrays that a program, or its tasks, use one element at a time. Arrays that have had one path count together.
class SingleCalls {
 public:
  explicit SingleCalls(const RunFacts& facts);

  void add(const EventTable& table);
  void report(std::vector<Finding>& findings) const;

 private:
  struct Calls {
    double reads = 0, writes = 0;
    Cost cost;
  };
  struct Array {
    std::vector<Calls> by_slot;
    SiteWeights sites;
  };

  const RunFacts& facts_;
  std::vector<std::uint32_t> namesakes_;  // by object: the first array with its path, if that has enough calls
  std::map<std::uint32_t, Array> arrays_;
};

}  // namespace plenum::trace
