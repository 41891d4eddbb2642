// Counters that deal out work, in arrays whose blocks a trace does not describe.

#include <fmt/format.h>

#include <set>

#include "trace/diagnose/detectors.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {

void examine_tickets(const RunFacts& facts, std::uint32_t object, std::span<const Excerpt> excerpts,
                     std::vector<Finding>& findings) {
  struct Element {
    double calls = 0;
    CostBySlot costs;
    SiteWeights sites;
  };
  std::map<std::uint64_t, Element> elements;
  for (const Excerpt& excerpt : excerpts) {
    for (const Touch& touch : excerpt.touches) {
      if (touch.kind != Kind::atomic || touch.stride != 0) continue;
      Element& element = elements[touch.offset];
      const double calls = excerpt.scale() * touch.count;
      element.calls += calls;
      element.sites[touch.site] += calls;
      element.costs[touch.slot] += facts.one_domain() ? Cost{0, calls * facts.network().round_trip_seconds}
                                                      : Cost{excerpt.scale() * to_seconds(touch.duration_ns), 0};
    }
  }
  if (elements.empty()) return;
  const Element& busiest =
      std::ranges::max_element(elements, {}, [](const auto& one) { return one.second.calls; })->second;
  Finding finding{.fault = Fault::hot_spot, .object = object, .sites = busiest.sites};
  for (const auto& [slot, cost] : busiest.costs) finding.ranks.push_back(facts.slots().rank(slot));
  if (finding.ranks.size() < 2 || !facts.price(finding, busiest.costs)) return;
  finding.summary = fmt::format("{} all send their atomics to one element of {}", ranks_phrase(finding.ranks),
                                quoted_path(facts.summary().objects[object]));
  finding.evidence.push_back(
      fmt::format("Its home carries out {} of them.", format_count(std::llround(busiest.calls))));
  finding.advice = advice_on_counters;
  findings.push_back(std::move(finding));
}

}  // namespace plenum::trace
