#pragma once

#include "sched/protocol/interval.hpp"

#include <plenum/sched/results.hpp>

#include <string>
#include <unordered_map>

namespace plenum::sched {

using detail::FailureList;

/// Collects failures, with each reason once.
class FailureLog {
 public:
  bool empty() const { return stretches_.empty(); }
  void add(Interval tasks, const std::string& reason);
  /// Sorted. It leaves the log empty.
  FailureList take();

 private:
  std::vector<FailureList::Stretch> stretches_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
};

}  // namespace plenum::sched
