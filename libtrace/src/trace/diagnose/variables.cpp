#include <fmt/format.h>

#include <set>

#include "trace/diagnose/detectors.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {

void examine_variable(const RunFacts& facts, std::uint32_t object, std::vector<Finding>& findings) {
  constexpr std::uint64_t least_writes = 16;  // by one rank; fewer are set-up or rare news
  struct Use {
    std::uint64_t reads = 0;
    std::uint64_t writes = 0;
    double waited = 0;
  };
  std::map<std::size_t, Use> uses;
  std::uint64_t writes = 0;
  std::uint64_t atomics = 0;
  for (const Total& total : facts.totals(object)) {
    if (!is_access(total.kind) || total.reach == Reach::inter_group) continue;
    Use& use = uses[facts.slots().of(total.rank)];
    (is_read(total.kind) ? use.reads : use.writes) += total.count;
    if (total.kind != Kind::wait) use.waited += to_seconds(total.duration_ns);
    writes += is_write(total.kind) ? total.count : 0;
    atomics += total.kind == Kind::atomic ? total.count : 0;
  }

  const ObjectInfo& variable = facts.summary().objects[object];
  Finding finding{.object = object};
  std::set<std::int32_t> parties;
  CostBySlot costs;
  for (const auto& [slot, use] : uses) {
    if (use.writes < least_writes) continue;
    // The first writer is taken to be at the home. A read travels only if another rank has written since the last.
    const std::uint64_t trips = parties.empty() ? 0 : use.writes + std::min(use.reads, writes - use.writes);
    costs[slot] = facts.one_domain() ? Cost{0, static_cast<double>(trips) * facts.network().round_trip_seconds}
                                     : Cost{use.waited, 0};
    parties.insert(facts.party(slot));
    finding.ranks.push_back(facts.slots().rank(slot));
  }
  if (parties.size() < 2 || !facts.price(finding, costs)) return;

  if (finding.ranks.size() > 2 && 2 * atomics > writes) {
    finding.fault = Fault::hot_spot;
    finding.summary =
        fmt::format("{} all send their atomics to {}", ranks_phrase(finding.ranks), quoted_path(variable));
    finding.evidence.push_back(
        fmt::format("Its one home carries out {} of them, and each caller in another domain waits for a round trip.",
                    format_count(atomics)));
    finding.advice = advice_on_counters;
  } else {
    finding.fault = Fault::ping_pong;
    finding.summary = fmt::format("{} take turns to write {}", ranks_phrase(finding.ranks), quoted_path(variable));
    finding.evidence.push_back(fmt::format(
        "They write it {} times, and each write takes the value away from the other domains.", format_count(writes)));
    finding.advice =
        "Keep a private value on each rank and combine them once with `allreduce()`, or `update()` the variable once "
        "for a batch of changes.";
    if (2 * atomics > writes) finding.advice += " If it is a counter that deals out work, let a `Pool` do that.";
  }
  findings.push_back(std::move(finding));
}

}  // namespace plenum::trace
