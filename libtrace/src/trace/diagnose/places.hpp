#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "trace/diagnose/finding.hpp"
#include "trace/model/event_table.hpp"

namespace plenum::trace {

/// What the waits of a kind of event are for, if it has any.
std::optional<Pastime> pastime_of(Kind kind);

/// Adds up each site's calls on each object.
class Places {
 public:
  struct Use {
    Pastime pastime;
    std::uint32_t object, site;
    double calls = 0, bytes = 0, waited = 0;
  };

  /// A trace without rows has only its totals, which name no site.
  explicit Places(const Summary& summary);

  void add(const EventTable& table);

  const std::vector<Use>& uses() const { return uses_; }
  /// What each site's use of the object may cost.
  SiteWeights users_of(std::uint32_t object) const;

 private:
  Use& use_of(Pastime pastime, std::uint32_t object, std::uint32_t site);

  std::vector<Use> uses_;
  std::unordered_map<std::uint64_t, std::size_t> index_;
  std::size_t last_ = 0;
};

}  // namespace plenum::trace
