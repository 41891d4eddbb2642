#pragma once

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
    std::int32_t rank = 0;
    double reads = 0, writes = 0;
    Cost cost{};
  };
  struct Array {
    std::vector<Calls> callers;  // those with enough calls, in order
    SiteWeights sites;
  };

  const RunFacts& facts_;
  std::vector<std::uint32_t> namesakes_;  // by object: the first array with its path
  std::vector<Array> arrays_;             // by object
};

}  // namespace plenum::trace
