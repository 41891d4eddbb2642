#include <fmt/format.h>

#include <numeric>

#include "trace/diagnose/detectors.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

using CountBySlot = std::map<std::size_t, std::uint64_t>;

CountBySlot calls_by_slot(const RunFacts& facts, std::uint32_t object) {
  CountBySlot calls;
  for (const Total& total : facts.totals(object)) {
    const std::size_t slot = facts.slots().of(total.rank);
    // A worker that joined late is an outsider under any grouping.
    if ((is_access(total.kind) || total.kind == Kind::lock_wait) && facts.slots().domain(slot) >= 0)
      calls[slot] += total.count;
  }
  return calls;
}

// Ranks belong together when they are among the main users of the same object of a subgroup.
class Clusters {
 public:
  explicit Clusters(const RunFacts& facts) : facts_(facts), parent_(facts.slots().size() + 1) {
    std::iota(parent_.begin(), parent_.end(), 0);
    for (std::uint32_t object = 0; object < facts.summary().objects.size(); ++object) {
      const ObjectInfo& info = facts.summary().objects[object];
      if (!is_shared(info.type) || info.group.empty()) continue;
      const std::vector<std::size_t> users = main_users(object);
      for (const std::size_t slot : users) parent_[root(slot)] = root(users.front());
    }
  }

  std::vector<std::size_t> main_users(std::uint32_t object) const {
    constexpr std::uint64_t least_calls = 16;
    const CountBySlot calls = calls_by_slot(facts_, object);
    std::uint64_t most = 0;
    for (const auto& [slot, count] : calls) most = std::max(most, count);
    std::vector<std::size_t> users;
    for (const auto& [slot, count] : calls) {
      if (count >= least_calls && count >= most / 10) users.push_back(slot);
    }
    return users;
  }

  std::size_t root(std::size_t slot) {
    while (parent_[slot] != slot) slot = parent_[slot] = parent_[parent_[slot]];
    return slot;
  }

  /// The ranks of each cluster, by its root.
  std::map<std::size_t, std::vector<int>> all() {
    std::map<std::size_t, std::vector<int>> clusters;
    for (std::size_t slot = facts_.slots().servers(); slot < facts_.slots().size(); ++slot) {
      if (facts_.slots().domain(slot) >= 0) clusters[root(slot)].push_back(facts_.slots().rank(slot));
    }
    return clusters;
  }

 private:
  const RunFacts& facts_;
  std::vector<std::size_t> parent_;
};

// Writes that the members go on to use must travel under any grouping, so their flush counts only if `misplaced`.
Cost outsiders_cost(const RunFacts& facts, const Total& total, bool misplaced) {
  const Network& network = facts.network();
  const auto calls = static_cast<double>(total.count);
  const double measured = total.kind == Kind::wait ? 0 : to_seconds(total.duration_ns);
  const double transfer = static_cast<double>(total.bytes) / network.bytes_per_second;
  const bool batched =
      is_write(total.kind) && total.kind != Kind::atomic && total.kind != Kind::update && total.kind != Kind::store;
  if (!batched) return facts.one_domain() ? Cost{0, calls * network.round_trip_seconds + transfer} : Cost{measured, 0};
  const auto flushes = static_cast<double>(std::min(total.count, facts.releases(facts.slots().of(total.rank))));
  return {measured,
          calls * network.seconds_per_write + (misplaced ? flushes * network.round_trip_seconds + transfer : 0)};
}

std::string regrouping_advice(const ObjectInfo& object, const std::vector<int>& own,
                              const std::vector<std::vector<int>>& groups) {
  constexpr std::size_t most_listed = 6;
  if (groups.size() == 1)
    return fmt::format("Ranks from all over use it, so create {} in `world()`.", quoted_path(object));
  std::string listed;
  for (std::size_t i = 0; i < std::min(groups.size(), most_listed); ++i)
    listed += fmt::format("{}{{{}}}", i > 0 ? ", " : "", format_runs(groups[i]));
  if (groups.size() > most_listed) listed += fmt::format(" and {} more", groups.size() - most_listed);
  return fmt::format(
      "The accesses suggest the groups {}. Give `split()` names that form those, and create {} in the group of {}.",
      listed, quoted_path(object), ranks_phrase(own));
}

}  // namespace

void examine_groups(const RunFacts& facts, std::vector<Finding>& findings) {
  Clusters clusters(facts);
  const std::map<std::size_t, std::vector<int>> by_root = clusters.all();
  std::vector<std::vector<int>> groups;
  groups.reserve(by_root.size());
  for (const auto& [root, ranks] : by_root) groups.push_back(ranks);
  std::sort(groups.begin(), groups.end());

  for (std::uint32_t object = 0; object < facts.summary().objects.size(); ++object) {
    const ObjectInfo& info = facts.summary().objects[object];
    if (!is_shared(info.type) || info.group.empty()) continue;
    const std::vector<std::size_t> users = clusters.main_users(object);
    std::uint64_t calls = 0;
    std::uint64_t from_outside = 0;
    std::vector<Total> outsiders;
    for (const Total& total : facts.totals(object)) {
      if (!is_access(total.kind) && total.kind != Kind::lock_wait) continue;
      calls += total.count;
      if (total.reach != Reach::inter_group) continue;
      from_outside += total.count;
      if (std::binary_search(users.begin(), users.end(), facts.slots().of(total.rank))) outsiders.push_back(total);
    }
    CostBySlot costs;
    for (const Total& total : outsiders)
      costs[facts.slots().of(total.rank)] += outsiders_cost(facts, total, 10 * from_outside >= 9 * calls);
    Finding finding{.fault = Fault::bad_grouping, .object = object};
    if (costs.empty() || !facts.price(finding, costs)) continue;

    for (const auto& [slot, cost] : costs) finding.ranks.push_back(facts.slots().rank(slot));
    std::vector<int> members = facts.members(info);
    std::sort(members.begin(), members.end());
    finding.summary = fmt::format("{} {} {} from outside its group", ranks_phrase(finding.ranks),
                                  finding.ranks.size() == 1 ? "uses" : "use", quoted_path(info));
    finding.evidence.push_back(fmt::format(
        "{} of its {} calls are inter-group. An outsider keeps no copy, so each of its reads goes to the home.",
        format_count(from_outside), format_count(calls)));
    finding.evidence.push_back(fmt::format("The group `{}` has {}.", shortened(info.group), ranks_phrase(members)));
    finding.advice = regrouping_advice(info, by_root.at(clusters.root(users.front())), groups);
    finding.groups = groups;
    findings.push_back(std::move(finding));
  }
}

}  // namespace plenum::trace
