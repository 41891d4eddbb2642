#include "trace/diagnose/small_reads.hpp"

#include <fmt/format.h>

#include <utility>

#include "trace/output/text.hpp"

namespace plenum::trace {

void SmallReads::add(const EventTable& table) {
  const double largest = facts_.network().round_trip_seconds * facts_.network().bytes_per_second;
  for (std::size_t i = 0; i < table.rows; ++i) {
    const Kind kind = table.kind[i];
    if (kind == Kind::barrier) ++phases_[facts_.slots().of(table.rank[i])];
    if (table.duration_ns[i] == 0 || table.site[i] == no_object) continue;
    const auto bytes = static_cast<double>(table.bytes[i]);
    const bool is_small_box = (kind == Kind::get || kind == Kind::read) && table.reach[i] == Reach::intra_group &&
                              table.bytes[i] > facts_.summary().objects[table.object[i]].element_bytes &&
                              bytes <= largest;
    const bool ends_a_get = kind == Kind::fence && table.object[i] != no_object;
    if (!is_small_box && !ends_a_get) continue;
    const std::size_t slot = facts_.slots().of(table.rank[i]);
    Place& place = sites_[table.site[i]];
    Reads& reads = place.by_slot[slot];
    reads.waited += to_seconds(table.duration_ns[i]);
    if (is_small_box) {
      reads.calls += 1;
      reads.bytes += bytes;
      reads.phases += std::exchange(reads.last_phase, phases_[slot]) != phases_[slot] ? 1 : 0;
    }
    place.waited_by_array[table.object[i]] += to_seconds(table.duration_ns[i]);
  }
}

void SmallReads::report(SourceLines& lines, std::vector<Finding>& findings) const {
  // A halo is a few boxes from one line between two collective calls, and no fault.
  constexpr double least_calls = 1000, least_in_a_phase = 8;
  std::map<std::string, Place> by_line;
  for (const auto& [site, place] : sites_) {
    Place& sum = by_line[lines.where(site)];
    for (const auto& [array, waited] : place.waited_by_array) sum.waited_by_array[array] += waited;
    for (const auto& [slot, more] : place.by_slot) {
      Reads& reads = sum.by_slot[slot];
      reads = {reads.calls + more.calls, reads.bytes + more.bytes, reads.waited + more.waited,
               std::max(reads.phases, more.phases)};
    }
  }
  for (const auto& [where, place] : by_line) {
    const auto chief = std::ranges::max_element(place.waited_by_array, {}, [](const auto& one) { return one.second; });
    Finding finding{.fault = Fault::fine_grained, .object = chief->first};
    Reads all;
    double longest = 0;
    for (const auto& [slot, reads] : place.by_slot) {
      if (slot == facts_.slots().size() || reads.calls < std::max(least_calls, least_in_a_phase * reads.phases))
        continue;
      finding.ranks.push_back(facts_.slots().rank(slot));
      all = {all.calls + reads.calls, all.bytes + reads.bytes, all.waited + reads.waited};
      longest = std::max(longest, reads.waited / facts_.slots().threads(slot) - facts_.seconds_without_core(slot));
    }
    if (!facts_.price_delay(finding, longest)) continue;
    const ObjectInfo& array = facts_.summary().objects[finding.object];
    const std::size_t others = place.waited_by_array.size() - 1;
    finding.summary = fmt::format(
        "{} wait{} for one small box after another, of {}{}", ranks_phrase(finding.ranks),
        finding.ranks.size() == 1 ? "s" : "", quoted_path(array),
        others == 0 ? "" : fmt::format(" and {} other array{}", format_count(others), others == 1 ? "" : "s"));
    finding.evidence.push_back(fmt::format("{} reads from other domains bring {} and take {} each, on average.",
                                           format_count(std::llround(all.calls)), format_bytes(all.bytes / all.calls),
                                           format_seconds(all.waited / all.calls)));
    finding.advice =
        array.home == HomePolicy::window
            ? "Use larger patches or tiles, or start several non-blocking gets before waiting for the first."
            : "Read larger boxes, or `prefetch()` the next ones while working on this one.";
    if (!where.empty()) finding.where = {where};
    findings.push_back(std::move(finding));
  }
}

}  // namespace plenum::trace
