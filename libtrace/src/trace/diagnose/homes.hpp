#pragma once

#include <map>
#include <optional>
#include <vector>

#include "trace/diagnose/geometry.hpp"
#include "trace/diagnose/shares.hpp"

namespace plenum::trace {

double volume_of(const IndexBox& box);

/// Which party is home to each element of an array, under its own layout or another.
class Homes {
 public:
  Homes(const RunFacts& facts, const ObjectInfo& array);
  /// `owners` has the world rank that takes each share.
  Homes(const RunFacts& facts, const ObjectInfo& array, ShareGrid grid, const std::vector<std::int32_t>& owners);

  /// If not, nothing else may be called.
  bool known() const { return grid_ || blocks_.known(); }
  const std::optional<ShareGrid>& grid() const { return grid_; }

  /// The bytes of the box that are at home elsewhere.
  double foreign_bytes(const IndexBox& box, std::int32_t party) const;
  /// The home of its first element.
  std::int32_t party_at(const IndexBox& box) const;

 private:
  void deal(const RunFacts& facts, const std::vector<std::int32_t>& owners);

  double element_bytes_;
  Geometry blocks_;
  std::optional<ShareGrid> grid_;
  std::vector<std::int32_t> parties_;                     // by share
  std::map<std::int32_t, std::vector<IndexBox>> shares_;  // by party
  mutable std::vector<Geometry::Sampled> under_;
};

}  // namespace plenum::trace
