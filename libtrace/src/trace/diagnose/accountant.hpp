#pragma once

#include <set>

#include "trace/diagnose/places.hpp"
#include "trace/diagnose/run_facts.hpp"
#include "trace/views/usage.hpp"

namespace plenum::trace {

/// Accounts for all the compute ranks' time, and for the work that a pool did twice.
class Accountant {
 public:
  explicit Accountant(const RunFacts& facts);

  void add(const EventTable& table);
  TimeAccount account(const std::vector<Finding>& findings, const Places& places, SourceLines& lines) const;

 private:
  std::array<double, pastime_count> mean_seconds() const;
  void tell_of_pool(TimeAccount& account) const;

  const RunFacts& facts_;
  Selection everything_;
  TimeUsage usage_;
  std::map<std::int32_t, std::int64_t> ends_ns_;  // of the compute ranks that closed
  std::set<int> lost_;
  std::uint64_t redone_ = 0, copied_ = 0;
};

}  // namespace plenum::trace
