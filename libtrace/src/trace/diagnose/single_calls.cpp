#include "trace/diagnose/single_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

// What a call costs beyond its element's share of a view or a box, in a run that is not traced.
constexpr double load_seconds = 5e-9, accumulate_seconds = 15e-9;
constexpr std::uint64_t least_calls = 1000;  // by one rank; fewer are flags, results and the like
// What a trace adds to a call.
constexpr double tracing_seconds = 15e-9;

std::string advice_on_calls(const ObjectInfo& array, double reads, double writes) {
  if (array.home == HomePolicy::window)
    return "Get or put a patch with each call, or scattered elements with one gather or scatter.";
  if (reads < 4 * writes && writes < 4 * reads)
    return "Open an `update()` view before the loop and index that, or `get()` a box, change it and `put()` it back.";
  return reads > writes
             ? "Open a `read()` view before the loop and index that. For a few scattered elements of a large "
               "array, collect their indices and `gather()` them."
             : "Store through a `write()` view, or collect the values and hand them over at once: a box with "
               "`put()` or `accumulate()`, and scattered ones with `scatter()` or `scatter_accumulate()`.";
}

}  // namespace

SingleCalls::SingleCalls(const RunFacts& facts)
    : facts_(facts), namesakes_(facts.summary().objects.size()), arrays_(namesakes_.size()) {
  std::map<std::string_view, std::uint32_t> first;
  for (std::uint32_t object = 0; object < namesakes_.size(); ++object) {
    const ObjectInfo& info = facts.summary().objects[object];
    if (info.type == ObjectType::array) namesakes_[object] = first.try_emplace(info.path, object).first->second;
  }
  std::vector<std::uint64_t> all(namesakes_.size());
  for (const Total& total : facts.summary().totals)
    all[namesakes_[total.object]] += is_access(total.kind) ? total.count : 0;
  std::map<std::pair<std::uint32_t, std::int32_t>, std::uint64_t> by_rank;
  for (const Total& total : facts.summary().totals) {
    const std::uint32_t array = namesakes_[total.object];
    if (is_access(total.kind) && array != no_object && all[array] >= least_calls)
      by_rank[{array, total.rank}] += total.count;
  }
  for (const auto& [key, calls] : by_rank) {
    if (calls >= least_calls && !is_server(key.second)) arrays_[key.first].callers.push_back({key.second});
  }
}

void SingleCalls::add(const EventTable& table) {
  constexpr std::uint64_t largest_number = 16;  // a window does not know its elements
  for (std::size_t i = 0; i < table.rows; ++i) {
    const Kind kind = table.kind[i];
    // An outsider's calls are a matter of grouping.
    if (!contains(kinds_of(Kind::get, Kind::put, Kind::accumulate), kind) || table.reach[i] == Reach::inter_group)
      continue;
    Array& array = arrays_[namesakes_[table.object[i]]];
    const auto caller = std::ranges::lower_bound(array.callers, table.rank[i], {}, &Calls::rank);
    if (caller == array.callers.end() || caller->rank != table.rank[i]) continue;
    const ObjectInfo& info = facts_.summary().objects[table.object[i]];
    const std::uint64_t element = info.home == HomePolicy::window ? largest_number : info.element_bytes;
    if (table.bytes[i] == 0 || table.bytes[i] > element) continue;
    Calls& calls = *caller;
    (kind == Kind::get ? calls.reads : calls.writes) += table.count[i];
    const Cost cost{to_seconds(table.duration_ns[i]),
                    table.count[i] * (kind == Kind::accumulate ? accumulate_seconds : load_seconds)};
    calls.cost += cost;
    array.sites[table.site[i]] += cost.total();
  }
}

void SingleCalls::report(std::vector<Finding>& findings) const {
  // A rank that waits for a core or for its manager also keeps the others waiting.
  const auto held_up = [&](std::size_t slot) {
    return facts_.seconds_without_core(slot) +
           to_seconds(facts_.summary().ranks[slot].stalled_ns) / facts_.slots().threads(slot);
  };
  double longest_held_up = 0;
  for (std::size_t slot = facts_.slots().servers(); slot < facts_.slots().size(); ++slot)
    longest_held_up = std::max(longest_held_up, held_up(slot));

  for (std::uint32_t object = 0; object < arrays_.size(); ++object) {
    const Array& array = arrays_[object];
    Finding finding{.fault = Fault::fine_grained, .object = object, .sites = array.sites};
    Calls all;
    bool is_worthwhile = false;
    for (const auto& [rank, reads, writes, whole] : array.callers) {
      const std::size_t slot = facts_.slots().of(rank);
      if (reads + writes < least_calls || slot == facts_.slots().size()) continue;
      finding.ranks.push_back(rank);
      all = {.reads = all.reads + reads, .writes = all.writes + writes, .cost = all.cost += whole};
      const ThreadSpread threads = facts_.spread(object, slot);
      const Cost cost{whole.measured * threads.waits, whole.modelled * threads.calls};
      // The trace slows such a program most, so it is held against the time that it would take without.
      const double overhead = (reads + writes) * threads.calls * tracing_seconds + held_up(slot) + longest_held_up;
      const double untraced = std::max(facts_.run_seconds() - overhead, (facts_.run_seconds() - held_up(slot)) / 20);
      is_worthwhile = is_worthwhile || cost.total() >= std::max(1e-3, untraced / 10);
      if (cost.total() > finding.cost_seconds)
        std::tie(finding.cost_seconds, finding.estimated) = std::pair(cost.total(), cost.modelled > cost.measured);
    }
    if (!is_worthwhile) continue;
    const ObjectInfo& info = facts_.summary().objects[object];
    const bool mostly_reads = all.reads >= all.writes;
    finding.summary =
        fmt::format("{} {}{} {} one element at a time", ranks_phrase(finding.ranks), mostly_reads ? "read" : "write",
                    finding.ranks.size() == 1 ? "s" : "", quoted_path(info));
    finding.evidence.push_back(
        fmt::format("{} calls read one element, and {} write one. Each takes about {:.0f} ns more than in a view.",
                    format_count(std::llround(all.reads)), format_count(std::llround(all.writes)),
                    1e9 * all.cost.modelled / (all.reads + all.writes)));
    if (all.cost.measured > 0)
      finding.evidence.push_back(
          fmt::format("They also wait {} for other domains.", format_seconds(all.cost.measured)));
    finding.advice = advice_on_calls(info, all.reads, all.writes);
    finding.evidence.emplace_back(
        "Tracing a call costs far more than that, and counts as computing. Time the fix without a trace.");
    findings.push_back(std::move(finding));
  }
}

}  // namespace plenum::trace
