#pragma once

#include <map>
#include <vector>

#include "trace/diagnose/run_facts.hpp"

namespace plenum::trace {

/// Finds the program's own MPI calls that take far longer than their bytes need, since another rank is late.
class MpiWaits {
 public:
  explicit MpiWaits(const RunFacts& facts) : facts_(facts) {}

  void add(const EventTable& table);
  void report(SourceLines& lines, std::vector<Finding>& findings);

 private:
  struct Wait {
    std::int64_t begin_ns, end_ns;
    double excess_seconds;
    std::int32_t peer;
  };
  /// One rank's calls at one place.
  struct Calls {
    double count = 0, seconds = 0;
    MpiRole role = MpiRole::other;
    std::vector<Wait> waits;
  };
  using BySlot = std::map<std::size_t, Calls>;
  /// Calls that others may be waiting for.
  struct Link {
    SiteWeights sites;
    std::vector<std::int64_t> begins_ns;
  };

  Link* link_from(std::int32_t late, std::int32_t rank, std::uint32_t call, MpiRole role);
  double lost_seconds(std::size_t slot, const Calls& calls, std::int32_t late, Link* link) const;
  void report(std::uint32_t call, const std::string& where, const BySlot& ranks, SourceLines& lines,
              std::vector<Finding>& findings);

  const RunFacts& facts_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, BySlot> calls_;  // by function and site
  std::map<std::pair<std::int32_t, std::int32_t>, Link> sends_;      // by rank and peer
  std::map<std::pair<std::int32_t, std::uint32_t>, Link>
      exchanges_;                 // by rank and function: all that do more than send
  std::size_t room_ = 4'000'000;  // for beginnings
};

}  // namespace plenum::trace
