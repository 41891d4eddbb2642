#include "trace/report/regions.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

struct RegionRow {
  std::string_view name;
  std::uint64_t passes = 0;
  std::int64_t all_ns = 0;
  std::map<std::int32_t, std::int64_t> ns_by_rank;
  std::map<std::string_view, std::uint64_t> counters;
};

std::vector<RegionRow> longest_regions(const Summary& summary) {
  std::map<std::string_view, RegionRow> by_name;
  for (const Total& total : summary.totals) {
    const ObjectInfo& object = summary.objects[total.object];
    if (total.kind == Kind::counter) by_name[object.path].counters[object.group] += total.bytes;
    if (total.kind != Kind::region) continue;
    RegionRow& region = by_name[object.path];
    region.name = object.path;
    region.passes += total.count;
    region.all_ns += total.duration_ns;
    region.ns_by_rank[total.rank] += total.duration_ns;
  }
  std::vector<RegionRow> regions;
  for (auto& [name, region] : by_name) {
    if (!region.ns_by_rank.empty()) regions.push_back(std::move(region));
  }
  std::stable_sort(regions.begin(), regions.end(), [](const auto& a, const auto& b) { return a.all_ns > b.all_ns; });
  return regions;
}

}  // namespace

void write_regions(JsonWriter& json, const PageLayout& layout, std::vector<std::string>& aggregated) {
  constexpr std::size_t most_regions = 200;
  std::vector<RegionRow> regions = longest_regions(layout.summary);
  if (regions.size() > most_regions) {
    aggregated.push_back(fmt::format("The table lists the {} longest of {} regions; plenum-trace summary lists all.",
                                     most_regions, format_count(regions.size())));
    regions.resize(most_regions);
  }
  std::set<std::string_view> counters;
  std::set<std::string_view> missing;
  for (const ObjectInfo& object : layout.summary.objects) {
    if (object.type == ObjectType::counter) (object.path.empty() ? missing : counters).insert(object.group);
  }
  json.list("counters", counters).list("missing_counters", missing).key("regions").begin_array();
  for (const RegionRow& region : regions) {
    const auto longest = std::ranges::max_element(region.ns_by_rank, {}, [](const auto& own) { return own.second; });
    json.new_line().begin_object().field("name", shortened(region.name)).field("passes", region.passes);
    json.field("ranks", region.ns_by_rank.size()).field("seconds", to_seconds(region.all_ns));
    json.field("longest_rank", longest->first).field("longest_seconds", to_seconds(longest->second));
    json.key("counters").begin_array();
    for (const std::string_view name : counters) {
      const auto counter = region.counters.find(name);
      counter == region.counters.end() ? json.null() : json.value(counter->second);
    }
    json.end_array().end_object();
  }
  json.end_array().new_line();
}

}  // namespace plenum::trace
