#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "trace/diagnose/delays.hpp"
#include "trace/diagnose/run_facts.hpp"

namespace plenum::trace {

/// Finds the program's own MPI calls that take far longer than their bytes need, since another rank is late.
class MpiWaits {
 public:
  explicit MpiWaits(const RunFacts& facts) : facts_(facts) {}

  void add(const EventTable& table);
  void report(SourceLines& lines, std::vector<Finding>& findings) const;

 private:
  /// One rank's calls at one place.
  struct Calls {
    double count = 0, seconds = 0;
    MpiRole role = MpiRole::other;
    Delays delays;
    std::map<std::int32_t, double> late_seconds;  // by peer
  };
  using BySlot = std::map<std::size_t, Calls>;

  void report(std::uint32_t call, const std::string& where, BySlot& ranks, SourceLines& lines,
              std::vector<Finding>& findings) const;

  const RunFacts& facts_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, BySlot> calls_;               // by function and site
  std::map<std::tuple<std::int32_t, std::int32_t, MpiRole>, SiteWeights> links_;  // by rank and peer
};

}  // namespace plenum::trace
