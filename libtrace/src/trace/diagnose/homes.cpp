#include "trace/diagnose/homes.hpp"

namespace plenum::trace {

double volume_of(const IndexBox& box) {
  double volume = 1;
  for (std::size_t d = 0; d < box.dimensions; ++d)
    volume *= box.end[d] > box.begin[d] ? static_cast<double>(box.end[d] - box.begin[d]) : 0;
  return volume;
}

Homes::Homes(const RunFacts& facts, const ObjectInfo& array)
    : element_bytes_(static_cast<double>(array.element_bytes)),
      blocks_(facts, array),
      grid_(ShareGrid::of(array, facts.members(array).size())) {
  deal(facts, facts.members(array));
}

Homes::Homes(const RunFacts& facts, const ObjectInfo& array, ShareGrid grid, const std::vector<std::int32_t>& owners)
    : element_bytes_(static_cast<double>(array.element_bytes)), blocks_(facts, array), grid_(std::move(grid)) {
  deal(facts, owners);
}

void Homes::deal(const RunFacts& facts, const std::vector<std::int32_t>& owners) {
  for (std::size_t share = 0; grid_ && share < owners.size(); ++share)
    shares_[parties_.emplace_back(facts.party(facts.slots().of(owners[share])))].push_back(grid_->box_of(share));
}

double Homes::foreign_bytes(const IndexBox& box, std::int32_t party) const {
  double own = 0;
  if (!grid_) {
    double all = 0;
    blocks_.blocks_under({.box = box}, under_);
    for (const auto& [block, weight] : under_) {
      const double bytes = weight * blocks_.bytes_within(box, block);
      all += bytes;
      own += blocks_.home(block) == party ? bytes : 0;
    }
    return all > 0 ? volume_of(box) * element_bytes_ * (1 - own / all) : 0;
  }
  if (const auto shares = shares_.find(party); shares != shares_.end()) {
    for (IndexBox both : shares->second) {
      for (std::size_t d = 0; d < box.dimensions; ++d)
        std::tie(both.begin[d], both.end[d]) =
            std::pair(std::max(both.begin[d], box.begin[d]), std::min(both.end[d], box.end[d]));
      own += volume_of(both);
    }
  }
  return (volume_of(box) - own) * element_bytes_;
}

std::int32_t Homes::party_at(const IndexBox& box) const {
  if (grid_) return parties_[grid_->member_at(box)];
  IndexBox first = box;
  for (std::size_t d = 0; d < box.dimensions; ++d) first.end[d] = box.begin[d] + 1;
  blocks_.blocks_under({.box = first}, under_);
  return blocks_.home(under_.at(0).block);
}

}  // namespace plenum::trace
