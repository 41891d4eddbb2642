#include "trace/diagnose/run_facts.hpp"

#include <fmt/format.h>

#include "trace/output/text.hpp"

namespace plenum::trace {

RunFacts::RunFacts(const Summary& summary, const Network& network)
    : summary_(summary),
      network_(network),
      slots_(summary),
      totals_(summary.objects.size()),
      without_core_(slots_.size() + 1),
      synchronising_(slots_.size() + 1) {
  for (std::size_t slot = slots_.servers(); slot < slots_.size(); ++slot) {
    if (slots_.domain(slot) >= 0) world_.push_back(slots_.rank(slot));
  }
  for (std::uint32_t object = 0; object < summary.objects.size(); ++object) {
    const ObjectInfo& info = summary.objects[object];
    if (info.type == ObjectType::group && !info.members.empty()) groups_[info.path] = object;
  }
  std::vector<std::uint64_t> barriers(slots_.size() + 1);
  for (const Total& total : summary.totals) {
    const std::size_t slot = slots_.of(total.rank);
    if (!is_server(total.rank)) totals_[total.object].push_back(total);
    if (total.kind == Kind::rank_end) without_core_[slot] = to_seconds(total.duration_ns);
    if (total.kind == Kind::barrier) most_barriers_ = std::max(most_barriers_, barriers[slot] += total.count);
    if (contains(kinds_of(Kind::barrier, Kind::fence, Kind::lock_wait, Kind::lock_hold), total.kind) ||
        summary.objects[total.object].type == ObjectType::variable) {
      synchronising_[slot] += to_seconds(total.duration_ns);
    }
  }
}

const std::vector<std::int32_t>& RunFacts::members(const ObjectInfo& object) const {
  const auto group = groups_.find(object.group);
  return group == groups_.end() ? world_ : summary_.objects[group->second].members;
}

bool RunFacts::price(Finding& finding, const CostBySlot& costs) const {
  constexpr double least_share = 0.1;
  constexpr double least_seconds = 1e-3;
  Cost worst;
  for (const auto& [slot, whole] : costs) {
    Cost cost = whole;
    // Between domains, what no access waited for was paid at a release, and cannot exceed the time spent in those.
    if (!one_domain()) cost.modelled = std::min(cost.modelled, synchronising_[slot]);
    if (cost.total() > worst.total()) worst = cost;
  }
  finding.cost_seconds = worst.total();
  finding.estimated = worst.modelled > worst.measured;
  double whole_run = run_seconds();
  if (one_domain() && finding.estimated) whole_run += static_cast<double>(most_barriers_) * network_.round_trip_seconds;
  return finding.cost_seconds >= std::max(least_seconds, least_share * whole_run);
}

bool RunFacts::price_delay(Finding& finding, double seconds) const {
  constexpr double least_share = 0.1;
  constexpr double least_seconds = 0.02;
  finding.cost_seconds = seconds;
  return seconds >= std::max(least_seconds, least_share * run_seconds());
}

std::string ranks_phrase(std::span<const int> ranks) {
  if (ranks.size() == 1) return fmt::format("rank {}", ranks[0]);
  return ranks.size() == 2 ? fmt::format("ranks {} and {}", ranks[0], ranks[1]) : "ranks " + format_runs(ranks);
}

std::string quoted_path(const ObjectInfo& object) { return '`' + shortened(object.path) + '`'; }

}  // namespace plenum::trace
