#include "trace/query/digest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/spelling.hpp"
#include "trace/query/engine.hpp"

namespace plenum::trace {
namespace {

void add_access(AccessTotals& sum, const Total& total) {
  if (is_access(total.kind) || total.kind == Kind::lock_wait || total.kind == Kind::fence)
    sum.wait += std::chrono::nanoseconds(total.duration_ns);
  if (!is_access(total.kind)) return;
  (is_read(total.kind) ? sum.reads : sum.writes) += total.count;
  (total.reach == Reach::local         ? sum.local
   : total.reach == Reach::intra_group ? sum.intra_group
                                       : sum.inter_group) += total.count;
  sum.bytes += total.bytes;
}

ObjectSummary digest_object(const Summary& summary, const ObjectInfo& info, const std::vector<const Total*>& totals) {
  constexpr std::size_t most_accessors = 8;
  ObjectSummary object;
  object.path = info.path;
  object.type = name_of(info.type);
  std::map<int, CopySummary> copies;
  std::map<int, std::uint64_t> accesses;
  for (const Total* total : totals) {
    const RankInfo* rank = summary.find_rank(total->rank);
    CopySummary& copy = copies[rank != nullptr ? rank->domain : -1];
    add_access(object, *total);
    add_access(copy, *total);
    if (is_access(total->kind) || total->kind == Kind::lock_wait) accesses[total->rank] += total->count;
    if (total->kind == Kind::lock_wait) object.locks += total->count;
    if (total->kind == Kind::copy_fetch) copy.fetches += total->count;
    if (total->kind == Kind::copy_fetch || total->kind == Kind::transfer) object.moved_bytes += total->bytes;
    if (total->kind == Kind::copy_evict) copy.evictions += total->count;
    if (total->kind == Kind::copy_invalidate) copy.invalidations += total->count;
  }
  for (auto& [domain, copy] : copies) {
    copy.domain = domain;
    object.invalidations += copy.invalidations;
    object.copies.push_back(copy);
  }
  for (const auto& [rank, count] : accesses) object.accessors.push_back({rank, count});
  std::stable_sort(object.accessors.begin(), object.accessors.end(),
                   [](const Accessor& a, const Accessor& b) { return a.accesses > b.accesses; });
  object.accessors.resize(std::min(object.accessors.size(), most_accessors));
  return object;
}

/// Shared objects and regions, with the objects that have had one path taken together.
void digest_names(const Summary& summary, TraceSummary& result) {
  struct Named {
    const ObjectInfo* info = nullptr;
    std::vector<const Total*> totals;
  };
  std::map<std::pair<std::string_view, ObjectType>, Named> names;
  std::vector<Named*> named(summary.objects.size());
  for (std::size_t i = 0; i < named.size(); ++i) {
    const ObjectInfo& info = summary.objects[i];
    if (!is_shared(info.type) && info.type != ObjectType::region) continue;
    named[i] = &names[{info.path, info.type}];
    named[i]->info = &info;
  }
  for (const Total& total : summary.totals) {
    if (named[total.object] != nullptr) named[total.object]->totals.push_back(&total);
  }
  for (const auto& entry : names) {
    const auto& [info, totals] = entry.second;
    // Only the servers heard of an object without a path: its users were filtered out, or their part is missing.
    if (is_shared(info->type) && !info->path.empty()) result.objects.push_back(digest_object(summary, *info, totals));
    if (is_shared(info->type) || totals.empty()) continue;
    RegionSummary& region = result.regions.emplace_back(RegionSummary{info->path});
    for (const Total* total : totals) {
      region.count += total->count;
      region.time += std::chrono::nanoseconds(total->duration_ns);
    }
  }
}

/// It becomes a key in JSON.
bool is_counter_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; });
}

void digest_counters(const Summary& summary, TraceSummary& result) {
  for (const ObjectInfo& object : summary.objects) {
    if (object.type == ObjectType::counter && object.path.empty()) result.missing_counters.push_back(object.group);
  }
  for (const Total& total : summary.totals) {
    if (total.kind != Kind::counter) continue;
    const ObjectInfo& counter = summary.objects[total.object];
    const auto region = std::ranges::lower_bound(result.regions, counter.path, {}, &RegionSummary::name);
    if (region != result.regions.end() && region->name == counter.path && is_counter_name(counter.group))
      region->counters[counter.group] += total.bytes;
  }
}

/// The error is the farther end of Wilson's score interval, which holds for rare states too.
void estimate_shares(std::vector<StateShare>& states) {
  constexpr double z = 2.576;
  double n = 0;
  for (const StateShare& state : states) n += static_cast<double>(state.samples);
  for (StateShare& state : states) {
    const double p = static_cast<double>(state.samples) / n;
    const double centre = (n * p + z * z / 2) / (n + z * z);
    state.share = p;
    state.error = std::abs(centre - p) + z * std::sqrt(n * p * (1 - p) + z * z / 4) / (n + z * z);
  }
  std::sort(states.begin(), states.end(), [](const StateShare& a, const StateShare& b) { return a.state < b.state; });
}

std::vector<RankSummary> digest_ranks(const Summary& summary) {
  std::vector<RankSummary> ranks(summary.ranks.size());
  for (const Total& total : summary.totals) {
    const RankInfo* info = summary.find_rank(total.rank);
    if (info == nullptr) continue;
    RankSummary& rank = ranks[static_cast<std::size_t>(info - summary.ranks.data())];
    add_access(rank, total);
    if (total.kind == Kind::barrier) rank.in_barriers += std::chrono::nanoseconds(total.duration_ns);
    if (total.kind == Kind::chunk) rank.in_tasks += std::chrono::nanoseconds(total.duration_ns);
    if (total.kind == Kind::mpi_call) rank.in_mpi += std::chrono::nanoseconds(total.duration_ns);
    if (total.kind == Kind::sample) rank.states.push_back({summary.objects[total.object].path, total.count});
  }
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const RankInfo& info = summary.ranks[i];
    RankSummary& rank = ranks[i];
    std::tie(rank.rank, rank.domain, rank.manager, rank.host) =
        std::tie(info.rank, info.domain, info.manager, info.host);
    rank.threads = static_cast<int>(info.threads);
    rank.stalled = std::chrono::nanoseconds(info.stalled_ns);
    estimate_shares(rank.states);
  }
  return ranks;
}

}  // namespace

Query parse_query(const TraceQuery& query) { return {parse_patterns(query.objects), parse_ranks(query.ranks)}; }

TraceSummary digest(const Summary& summary) {
  TraceSummary result;
  result.run = summary.run.name;
  result.program = summary.run.program;
  result.mode = name_of(summary.run.mode);
  result.filters = summary.run.filters;
  result.complete = summary.complete();
  result.running = summary.running;
  result.elapsed = std::chrono::nanoseconds(summary.end_ns);
  result.events = summary.events();
  result.dropped = summary.dropped;
  result.problems = summary.problems;
  for (const Total& total : summary.totals) result.kinds[std::string(name_of(total.kind))] += total.count;
  digest_names(summary, result);
  digest_counters(summary, result);
  result.ranks = digest_ranks(summary);
  return result;
}

}  // namespace plenum::trace

namespace plenum {

const ObjectSummary& TraceSummary::object(const std::string& path) const {
  const auto found =
      std::find_if(objects.begin(), objects.end(), [&](const ObjectSummary& object) { return object.path == path; });
  if (found != objects.end()) return *found;
  std::vector<std::string> paths;
  paths.reserve(objects.size());
  for (const ObjectSummary& object : objects) paths.push_back(object.path);
  if (paths.empty()) throw UsageError(fmt::format("the summary has no object '{}', nor any other", path));
  throw UsageError(fmt::format("the summary has no object '{}'; the nearest are '{}'", path,
                               fmt::join(base::nearest_names(path, paths, 3), "', '")));
}

TraceSummary read_trace_summary(const std::vector<std::string>& paths, const TraceQuery& query) {
  return trace::digest(trace::answer({paths.begin(), paths.end()}, trace::parse_query(query)));
}

}  // namespace plenum
