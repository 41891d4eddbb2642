#include "trace/diagnose/mpi_waits.hpp"

#include <fmt/format.h>

#include "trace/output/text.hpp"

namespace plenum::trace {

void MpiWaits::add(const EventTable& table) {
  const Network& network = facts_.network();
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (table.kind[i] != Kind::mpi_call) continue;
    const std::size_t slot = facts_.slots().of(table.rank[i]);
    if (slot == facts_.slots().size()) continue;
    const auto role = static_cast<MpiRole>(table.offset[i] & 3);
    if (table.peer[i] != no_peer) links_[{table.rank[i], table.peer[i], role}][table.site[i]] += 1;
    Calls& calls = calls_[{table.object[i], table.site[i]}][slot];
    const double seconds = to_seconds(table.duration_ns[i]);
    calls.count += 1;
    calls.seconds += seconds;
    calls.role = std::max(calls.role, role);
    const double needed =
        2 * (network.round_trip_seconds + static_cast<double>(table.bytes[i]) / network.bytes_per_second);
    if (seconds <= needed) continue;
    calls.delays.add(seconds - needed, 1);
    calls.late_seconds[table.peer[i]] += seconds - needed;
  }
}

void MpiWaits::report(SourceLines& lines, std::vector<Finding>& findings) const {
  std::map<std::pair<std::uint32_t, std::string>, BySlot> by_line;
  for (const auto& [key, ranks] : calls_) {
    for (const auto& [slot, calls] : ranks) {
      Calls& sum = by_line[{key.first, lines.where(key.second)}][slot];
      sum.count += calls.count;
      sum.seconds += calls.seconds;
      sum.role = std::max(sum.role, calls.role);
      sum.delays.add(calls.delays);
      for (const auto& [peer, seconds] : calls.late_seconds) sum.late_seconds[peer] += seconds;
    }
  }
  for (auto& [key, ranks] : by_line) report(key.first, key.second, ranks, lines, findings);
}

void MpiWaits::report(std::uint32_t call, const std::string& where, BySlot& ranks, SourceLines& lines,
                      std::vector<Finding>& findings) const {
  const auto by_seconds = [](const auto& entry) { return entry.second.seconds; };
  auto& [slot, worst] = *std::ranges::max_element(ranks, {}, by_seconds);
  if (worst.late_seconds.empty()) return;
  const std::int32_t rank = facts_.slots().rank(slot);
  // In a collective call, the last to come waits least.
  const auto& [quickest, least] = *std::ranges::min_element(ranks, {}, by_seconds);
  std::int32_t late =
      std::ranges::max_element(worst.late_seconds, {}, [](const auto& entry) { return entry.second; })->first;
  if (worst.role == MpiRole::collective && least.seconds < worst.seconds / 2) late = facts_.slots().rank(quickest);

  double without_core = 0;
  for (std::size_t other = facts_.slots().servers(); other < facts_.slots().size(); ++other) {
    if (other == slot || late == no_peer || facts_.slots().rank(other) == late)
      without_core += facts_.seconds_without_core(other);
  }
  Finding finding{.fault = Fault::mpi_wait, .object = call};
  if (!facts_.price_delay(finding, worst.delays.steady_sum() - without_core)) return;
  for (const auto& [other, calls] : ranks) {
    if (calls.seconds >= worst.seconds / 2) finding.ranks.push_back(facts_.slots().rank(other));
  }
  finding.summary = fmt::format("{} wait{} in {} for {}", ranks_phrase(finding.ranks),
                                finding.ranks.size() == 1 ? "s" : "", quoted_path(facts_.summary().objects[call]),
                                late == no_peer ? "other ranks" : fmt::format("rank {}", late));
  finding.evidence.push_back(fmt::format("Rank {} spends {} in {} such calls, far more than their bytes need.", rank,
                                         format_seconds(worst.seconds), format_count(std::llround(worst.count))));
  if (!where.empty()) finding.where = {where};
  const bool receives = worst.role == MpiRole::receive;
  const auto link = links_.find({late, rank, receives ? MpiRole::send : MpiRole::receive});
  const bool is_message = receives || worst.role == MpiRole::send;
  if (const auto places =
          is_message && link != links_.end() ? lines.weightiest(link->second) : std::vector<std::string>{};
      !places.empty()) {
    finding.evidence.push_back(
        fmt::format("Rank {} {} at {}.", late, receives ? "sends to it" : "receives", places[0]));
    if (places[0] != where) finding.where.push_back(places[0]);
  }
  finding.advice =
      receives
          ? "Send as soon as the data is ready, before other work. Or post `MPI_Irecv` early, and do whatever does not "
            "need the message before `MPI_Wait`."
      : is_message ? "Post the receive earlier, or send with `MPI_Isend` and work before `MPI_Wait`."
                   : "Even out the work before this call, or start its non-blocking form early and work meanwhile.";
  findings.push_back(std::move(finding));
}

}  // namespace plenum::trace
