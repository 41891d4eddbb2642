#include "trace/diagnose/run_facts.hpp"

#include <fmt/format.h>

#include "trace/output/text.hpp"

namespace plenum::trace {

RunFacts::RunFacts(const Summary& summary, const Network& network)
    : summary_(summary),
      network_(network),
      slots_(summary),
      totals_(summary.objects.size()),
      releases_(slots_.size() + 1),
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
    if (contains(kinds_of(Kind::barrier, Kind::fence, Kind::lock_hold), total.kind)) releases_[slot] += total.count;
    if (total.kind == Kind::rank_end) without_core_[slot] = to_seconds(total.duration_ns);
    if (total.kind == Kind::barrier) most_barriers_ = std::max(most_barriers_, barriers[slot] += total.count);
    if (contains(kinds_of(Kind::barrier, Kind::fence, Kind::lock_wait, Kind::lock_hold), total.kind) ||
        summary.objects[total.object].type == ObjectType::variable) {
      synchronising_[slot] += to_seconds(total.duration_ns);
    }
  }
  if (!one_domain() && !network.round_trip_given) calibrate();
}

// A barrier takes the rank that waits least for the others at most three round trips.
void RunFacts::calibrate() {
  constexpr std::uint64_t least_barriers = 16;
  std::optional<double> quickest;
  for (const Total& total : summary_.totals) {
    if (total.kind != Kind::barrier || total.count < least_barriers ||
        summary_.objects[total.object].members.size() != world_.size())
      continue;
    const double mean = to_seconds(total.duration_ns) / static_cast<double>(total.count);
    quickest = std::min(mean, quickest.value_or(mean));
  }
  network_.round_trip_seconds =
      std::clamp(quickest.value_or(0) / 3, network_.round_trip_seconds, 10 * network_.round_trip_seconds);
}

void RunFacts::add(const EventTable& table) {
  for (std::size_t i = 0; i < table.rows && !begin_ns_; ++i) {
    if (!is_server(table.rank[i])) begin_ns_ = table.kind[i] == Kind::rank_begin ? table.time_ns[i] : 0;
  }
  if (slots_.threaded() == 0) return;
  for (std::size_t i = 0; i < table.rows; ++i) {
    const Kind kind = table.kind[i];
    const std::size_t slot = slots_.of(table.rank[i]);
    if ((!is_access(kind) && kind != Kind::lock_wait) || kind == Kind::wait || slots_.threads(slot) == 1) continue;
    ThreadUse& use = thread_uses_[{table.object[i], slot}][table.thread[i]];
    use.calls += table.count[i];
    use.waited += to_seconds(table.duration_ns[i]);
  }
}

ThreadSpread RunFacts::spread(std::uint32_t object, std::size_t slot) const {
  const auto uses = thread_uses_.find({object, slot});
  // Without rows, an even spread is the one that blames least.
  if (uses == thread_uses_.end()) return {1, 1.0 / slots_.threads(slot), 1.0 / slots_.threads(slot)};
  ThreadUse all;
  ThreadUse most;
  for (const auto& [thread, use] : uses->second) {
    all = {all.calls + use.calls, all.waited + use.waited};
    most = {std::max(most.calls, use.calls), std::max(most.waited, use.waited)};
  }
  return {uses->second.size(), all.waited > 0 ? most.waited / all.waited : 1,
          all.calls > 0 ? most.calls / all.calls : 1};
}

const std::vector<std::int32_t>& RunFacts::members(const ObjectInfo& object) const {
  const auto group = groups_.find(object.group);
  return group == groups_.end() ? world_ : summary_.objects[group->second].members;
}

bool RunFacts::price(Finding& finding, const CostBySlot& costs) const {
  constexpr double least_share = 0.1;
  constexpr double least_seconds = 1e-3;
  // Threads wait side by side, but they share their rank's copies, so a block moves once for all of them.
  const bool moves_blocks = summary_.objects[finding.object].type == ObjectType::array &&
                            (finding.fault == Fault::false_sharing || finding.fault == Fault::ping_pong);
  Cost worst;
  for (const auto& [slot, whole] : costs) {
    const ThreadSpread threads = spread(finding.object, slot);
    Cost cost{whole.measured * threads.waits, whole.modelled * (moves_blocks ? 1 : threads.calls)};
    // Between domains, what no access waited for was paid at a release, and cannot exceed the time spent in those.
    if (!one_domain()) cost.modelled = std::min(cost.modelled, synchronising_[slot]);
    if (cost.total() > worst.total()) worst = cost;
  }
  finding.cost_seconds = worst.total();
  finding.estimated = worst.modelled > worst.measured;
  // An estimate does not grow when the ranks are short of cores, so neither may the run that it is held against.
  const double crowding =
      *std::max_element(without_core_.begin() + static_cast<std::ptrdiff_t>(slots_.servers()), without_core_.end());
  double whole_run = finding.estimated ? std::max(run_seconds() - crowding, run_seconds() / 20) : run_seconds();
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
