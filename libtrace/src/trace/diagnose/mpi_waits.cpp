#include "trace/diagnose/mpi_waits.hpp"

#include <fmt/format.h>

#include "trace/diagnose/delays.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

std::string advice_on_waits(MpiRole role) {
  if (role == MpiRole::send) return "Post the receive earlier, or send with `MPI_Isend` and work before `MPI_Wait`.";
  if (role != MpiRole::receive)
    return "Even out the work before this call, or start its non-blocking form early and work meanwhile.";
  return "Send as soon as the data is ready, before other work. Or post `MPI_Irecv` early, and do whatever does not "
         "need "
         "the message before `MPI_Wait`.";
}

}  // namespace

void MpiWaits::add(const EventTable& table) {
  const Network& network = facts_.network();
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (table.kind[i] != Kind::mpi_call) continue;
    const Event event = table.row(i);
    const std::size_t slot = facts_.slots().of(event.rank);
    if (slot == facts_.slots().size()) continue;
    const auto role = static_cast<MpiRole>(event.offset & 3);
    const std::int64_t begin_ns = event.time_ns - event.duration_ns;
    Link& link = role == MpiRole::send ? sends_[{event.rank, event.peer}] : exchanges_[{event.rank, event.object}];
    link.sites[event.site] += 1;
    if (room_ > 0 && --room_ > 0) link.begins_ns.push_back(begin_ns);

    Calls& calls = calls_[{event.object, event.site}][slot];
    const double seconds = to_seconds(event.duration_ns);
    calls.count += 1;
    calls.seconds += seconds;
    calls.role = std::max(calls.role, role);
    const double needed =
        2 * (network.round_trip_seconds + static_cast<double>(event.bytes) / network.bytes_per_second);
    if (seconds > needed) calls.waits.push_back({begin_ns, event.time_ns, seconds - needed, event.peer});
  }
}

void MpiWaits::report(SourceLines& lines, std::vector<Finding>& findings) {
  std::map<std::pair<std::uint32_t, std::string>, BySlot> by_line;
  for (const auto& [key, ranks] : calls_) {
    for (const auto& [slot, calls] : ranks) {
      Calls& sum = by_line[{key.first, lines.where(key.second)}][slot];
      sum.count += calls.count;
      sum.seconds += calls.seconds;
      sum.role = std::max(sum.role, calls.role);
      sum.waits.insert(sum.waits.end(), calls.waits.begin(), calls.waits.end());
    }
  }
  for (const auto& [key, ranks] : by_line) report(key.first, key.second, ranks, lines, findings);
}

/// The late rank's calls that end such waits, if the trace shows them.
MpiWaits::Link* MpiWaits::link_from(std::int32_t late, std::int32_t rank, std::uint32_t call, MpiRole role) {
  const std::string& name = facts_.summary().objects[call].path;
  const bool is_mutual =
      name.starts_with("MPI_Sendrecv") || (role == MpiRole::collective && !name.starts_with("MPI_Wait"));
  if (const auto found = exchanges_.find({late, call}); is_mutual && found != exchanges_.end()) return &found->second;
  const auto found = sends_.find({late, rank});
  return role == MpiRole::receive && found != sends_.end() ? &found->second : nullptr;
}

/// A rank that spins in MPI may lose its core, but that delays it only once the late rank has come.
double MpiWaits::lost_seconds(std::size_t slot, const Calls& calls, std::int32_t late, Link* link) const {
  const bool knows_arrivals = link != nullptr && room_ > 0;
  if (knows_arrivals) std::ranges::sort(link->begins_ns);
  Delays delays;
  for (const Wait& wait : calls.waits) {
    double seconds = wait.excess_seconds;
    if (knows_arrivals && (wait.peer == late || wait.peer == no_peer)) {
      const auto after = std::ranges::upper_bound(link->begins_ns, wait.end_ns);
      seconds = std::clamp(after == link->begins_ns.begin() ? 0 : to_seconds(after[-1] - wait.begin_ns), 0.0, seconds);
    }
    delays.add(seconds, 1);
  }
  double without_core = 0;
  for (std::size_t other = facts_.slots().servers(); other < facts_.slots().size(); ++other) {
    if (late == no_peer || facts_.slots().rank(other) == late || (other == slot && !knows_arrivals))
      without_core += facts_.seconds_without_core(other);
  }
  return delays.steady_sum() - without_core;
}

void MpiWaits::report(std::uint32_t call, const std::string& where, const BySlot& ranks, SourceLines& lines,
                      std::vector<Finding>& findings) {
  const auto by_seconds = [](const auto& entry) { return entry.second.seconds; };
  const auto& [slot, worst] = *std::ranges::max_element(ranks, {}, by_seconds);
  if (worst.waits.empty()) return;
  const std::int32_t rank = facts_.slots().rank(slot);
  std::map<std::int32_t, double> by_peer;
  for (const Wait& wait : worst.waits) by_peer[wait.peer] += wait.excess_seconds;
  std::int32_t late = std::ranges::max_element(by_peer, {}, [](const auto& peer) { return peer.second; })->first;
  // In a collective call, the last to come waits least.
  const auto& [quickest, least] = *std::ranges::min_element(ranks, {}, by_seconds);
  if (worst.role == MpiRole::collective && least.seconds < worst.seconds / 2) late = facts_.slots().rank(quickest);

  Link* link = link_from(late, rank, call, worst.role);
  Finding finding{.fault = Fault::mpi_wait, .object = call, .advice = advice_on_waits(worst.role)};
  if (!facts_.price_delay(finding, lost_seconds(slot, worst, late, link))) return;
  for (const auto& [other, calls] : ranks) {
    if (calls.seconds >= worst.seconds / 2) finding.ranks.push_back(facts_.slots().rank(other));
  }
  const bool is_alone = finding.ranks.size() == 1;
  finding.summary =
      fmt::format("{} wait{} in {} for {}", ranks_phrase(finding.ranks), is_alone ? "s" : "",
                  quoted_path(facts_.summary().objects[call]),
                  late != no_peer && (is_alone || worst.role == MpiRole::collective) ? fmt::format("rank {}", late)
                                                                                     : "other ranks");
  finding.evidence.push_back(fmt::format("Rank {} spends {} in {} such calls, far more than their bytes need.", rank,
                                         format_seconds(worst.seconds), format_count(std::llround(worst.count))));
  if (!where.empty()) finding.where = {where};
  const std::vector<std::string> places = link != nullptr ? lines.weightiest(link->sites) : std::vector<std::string>{};
  if (worst.role == MpiRole::receive && !places.empty()) {
    finding.evidence.push_back(fmt::format("It waits for rank {}, which sends at {}.", late, places[0]));
    if (places[0] != where) finding.where.push_back(places[0]);
  }
  findings.push_back(std::move(finding));
}

}  // namespace plenum::trace
