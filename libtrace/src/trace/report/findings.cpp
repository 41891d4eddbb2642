#include "trace/report/findings.hpp"

#include <fmt/format.h>

#include <span>

#include "trace/output/text.hpp"
#include "trace/views/usage.hpp"

namespace plenum::trace {
namespace {

std::span<const Finding> shown_findings(const Diagnosis& diagnosis) {
  constexpr std::size_t most_findings = 20;
  return std::span(diagnosis.findings).first(std::min(diagnosis.findings.size(), most_findings));
}

std::string_view section_of(const Finding& finding, const ObjectInfo& object) {
  if (object.type == ObjectType::pool) return "tasks";
  if (!is_shared(object.type)) return "usage";
  return finding.fault == Fault::bad_grouping ? "heat" : "object";
}

// Writes [band, rank, seconds, calls, whether the finding names the rank]. A cost is the loss of one rank, so a band is
// shown by the rank that waited longest, and not by its sum.
void write_waits(JsonWriter& json, const PageLayout& layout, const Finding& finding) {
  using Wait = std::pair<std::int64_t, std::uint64_t>;  // nanoseconds and calls
  std::vector<Wait> waits(layout.slots.size() + 1);
  for (const Total& total : layout.summary.totals) {
    if (total.object != finding.object || !contains(waiting_kinds, total.kind)) continue;
    Wait& wait = waits[layout.slots.of(total.rank)];
    wait = {wait.first + total.duration_ns, wait.second + total.count};
  }
  std::vector<bool> named(waits.size());
  for (const int rank : finding.ranks) named[layout.slots.of(rank)] = true;
  double seconds = 0;
  std::size_t users = 0;
  json.key("waits").begin_array();
  for (std::size_t first = layout.slots.servers(); first < layout.slots.size(); first += layout.bands.ranks_each()) {
    std::size_t longest = first;
    for (std::size_t slot = first; slot < std::min(first + layout.bands.ranks_each(), layout.slots.size()); ++slot) {
      if (waits[slot] > waits[longest]) longest = slot;
      seconds += to_seconds(waits[slot].first);
      users += waits[slot].second > 0 ? 1 : 0;
    }
    json.begin_array().value(layout.bands.of(first)).value(layout.slots.rank(longest));
    json.value(to_seconds(waits[longest].first)).value(waits[longest].second);
    json.value(static_cast<bool>(named[longest])).end_array();
  }
  json.end_array().field("mean_wait", seconds / static_cast<double>(std::max<std::size_t>(users, 1)));
}

}  // namespace

std::vector<std::uint32_t> objects_of_findings(const Diagnosis& diagnosis) {
  std::vector<std::uint32_t> objects;
  for (const Finding& finding : shown_findings(diagnosis)) objects.push_back(finding.object);
  return objects;
}

void write_findings(JsonWriter& json, const PageLayout& layout, const Diagnosis& diagnosis,
                    std::vector<std::string>& aggregated) {
  const std::span<const Finding> shown = shown_findings(diagnosis);
  json.key("findings").begin_array();
  for (const Finding& finding : shown) {
    const ObjectInfo& object = layout.summary.objects[finding.object];
    json.new_line().begin_object().field("kind", name_of(finding.fault)).field("object", shortened(object.path));
    json.field("type", name_of(object.type)).field("cost_seconds", finding.cost_seconds);
    json.field("estimated", finding.estimated).field("summary", finding.summary).list("where", finding.where);
    json.list("evidence", finding.evidence).field("advice", finding.advice);
    write_waits(json, layout, finding);
    json.field("section", section_of(finding, object)).key("charted");
    (is_shared(object.type) ? json.value(layout.lane_of[finding.object]) : json.null()).end_object();
  }
  json.end_array().new_line();
  if (diagnosis.findings.size() > shown.size()) {
    aggregated.push_back(fmt::format("These are the {} costliest of {} findings; plenum-trace diagnose prints all.",
                                     shown.size(), format_count(diagnosis.findings.size())));
  }
}

}  // namespace plenum::trace
