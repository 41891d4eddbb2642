#include "dsm/server/losses.hpp"

namespace plenum::dsm {

void Losses::on(Peer from, const message::Milestone& milestone) {
  passed_[{from.rank, milestone.group}] = milestone.count;
  std::uint64_t& furthest = furthest_[milestone.group];
  furthest = std::max(furthest, milestone.count);
}

std::vector<message::Milestone> Losses::progress(int rank, const std::vector<GroupId>& groups) const {
  std::vector<message::Milestone> reached;
  for (const GroupId group : groups) {
    const std::uint64_t* count = find_in(passed_, {rank, group});
    reached.push_back({group, count != nullptr ? *count : 0});
  }
  return reached;
}

message::Goodbye Losses::own_findings() {
  const auto overtaken = [this](const message::Milestone& reached) {
    const std::uint64_t* furthest = find_in(furthest_, reached.group);
    return furthest != nullptr && *furthest > reached.count;
  };
  for (const auto& [rank, depart] : lost_) {
    if (std::ranges::any_of(depart.progress, overtaken)) made_up_for_.insert(rank);
  }
  return {{made_up_for_.begin(), made_up_for_.end()}};
}

const message::Depart* Losses::unmet() const {
  for (const auto& [rank, depart] : lost_) {
    if (!made_up_for_.contains(rank)) return &depart;
  }
  return nullptr;
}

}  // namespace plenum::dsm
