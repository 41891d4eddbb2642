#include "trace/diagnose/pool_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "trace/output/text.hpp"

namespace plenum::trace {

bool PoolRuns::kept(std::uint64_t run) const { return ((run * 0x9e3779b97f4a7c15) >> 32U) % thinning_ == 0; }

void PoolRuns::add(const EventTable& table) {
  constexpr std::size_t most_shifts = 200'000;
  constexpr KindSet kinds =
      kinds_of(Kind::chunk, Kind::chunk_committed, Kind::chunk_superseded, Kind::chunk_lost, Kind::pool_wait);
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (!contains(kinds, table.kind[i]) || !kept(table.bytes[i])) continue;
    const Event event = table.row(i);
    Run& run = runs_[{event.object, event.bytes}];
    shifts_ -= run.shifts.size();
    Shift& shift = run.shifts[event.kind == Kind::chunk || event.kind == Kind::pool_wait ? event.rank : event.peer];
    shifts_ += run.shifts.size();
    if (event.kind == Kind::chunk_committed) {
      run.committed_ns = std::max(run.committed_ns, event.time_ns);
    } else if (event.kind == Kind::chunk_superseded) {
      shift.superseded = true;
    } else if (event.kind == Kind::chunk_lost) {
      shift.lost = true;
    } else if (is_duplicate(event.peer)) {
      run.duplicates = true;
    } else if (event.kind == Kind::chunk && event.span > 0) {
      run.begin_ns = std::min(run.begin_ns, event.time_ns - event.duration_ns);
      ++shift.chunks;
      shift.tasks += event.span;
      shift.busy_ns += event.duration_ns;
      shift.best_pace = std::min(shift.best_pace, to_seconds(event.duration_ns) / static_cast<double>(event.span));
      const Event before = std::exchange(shift.last, event);
      if (continues_chunk(event.peer) && before.offset + before.span == event.offset) {
        shift.last.offset = before.offset;
        shift.last.span += before.span;
        shift.last.duration_ns += before.duration_ns;
      }
    }
    if (shifts_ > most_shifts && runs_.size() > 1) {
      thinning_ *= 2;
      std::erase_if(runs_, [&](const auto& entry) { return !kept(entry.first.second); });
      shifts_ = 0;
      for (const auto& [key, other] : runs_) shifts_ += other.shifts.size();
    }
  }
}

void PoolRuns::judge(std::uint32_t pool, const Run& run, Blames& blames) const {
  std::uint64_t tasks = 0;
  double busy = 0;
  const Shift* latest = nullptr;
  for (const auto& [rank, shift] : run.shifts) {
    tasks += shift.tasks;
    busy += to_seconds(shift.busy_ns);
    if (shift.chunks > 0 && (latest == nullptr || shift.last.time_ns > latest->last.time_ns)) latest = &shift;
  }
  if (latest == nullptr || run.shifts.size() < 2) return;
  const std::int64_t end_ns =
      run.committed_ns > 0 ? std::min(run.committed_ns, latest->last.time_ns) : latest->last.time_ns;
  const auto workers = static_cast<double>(std::max<std::ptrdiff_t>(
      std::count_if(run.shifts.begin(), run.shifts.end(), [](auto& entry) { return !entry.second.lost; }), 1));
  double idle = 0;  // for the average worker, after its last chunk
  for (const auto& [rank, shift] : run.shifts) {
    if (!shift.lost)
      idle += to_seconds(end_ns - std::min(std::max(shift.last.time_ns, run.begin_ns), end_ns)) / workers;
  }

  for (const auto& [rank, shift] : run.shifts) {
    if (shift.chunks == 0 || shift.tasks == tasks) continue;
    const double own = to_seconds(shift.busy_ns);
    const double pace = own / static_cast<double>(shift.tasks);
    const double others_pace = (busy - own) / static_cast<double>(tasks - shift.tasks);
    // If one chunk was slow and no duplicate overtook it, the tasks were long and the worker is not to blame.
    const bool long_tasks = shift.chunks == 1 && (run.duplicates || shift.tasks == 1) && !shift.superseded;
    const bool stalled = shift.chunks == 1 && own < longest_stall_seconds;
    const bool slow = pace >= 2.5 * others_pace && shift.best_pace >= 2 * others_pace && !long_tasks && !stalled;
    double seconds = &shift == latest ? idle : 0;
    if (slow) seconds += std::min(own, to_seconds(end_ns - run.begin_ns)) * (1 - others_pace / pace) / workers;
    if (!(seconds > 0)) continue;
    Blame& blame = blames[{pool, slow ? Fault::straggler : Fault::imbalance, slow ? rank : no_peer}];
    blame.seconds += seconds * static_cast<double>(thinning_);
    blame.overtime += (slow ? own * (1 - others_pace / pace) : seconds) * static_cast<double>(thinning_);
    blame.runs += static_cast<double>(thinning_);
    blame.waits.add(seconds, static_cast<double>(thinning_));
    if (seconds > blame.worst_seconds) {
      std::tie(blame.worst_seconds, blame.pace, blame.others_pace, blame.duplicates, blame.last) =
          std::tie(seconds, pace, others_pace, run.duplicates, shift.last);
    }
  }
}

Finding PoolRuns::describe(std::uint32_t pool, Fault fault, std::int32_t rank, const Blame& blame) const {
  const std::string path = quoted_path(facts_.summary().objects[pool]);
  Finding finding{.fault = fault, .object = pool, .ranks = {rank}};
  if (fault == Fault::straggler) {
    finding.summary = fmt::format("rank {} is a slow worker in {}", rank, path);
    finding.evidence.push_back(fmt::format("It takes {} for a task, and the others {}.", format_seconds(blame.pace),
                                           format_seconds(blame.others_pace)));
    finding.advice = fmt::format(
        "Look for what slows that rank: its node, its binding or another process on its core. {}",
        blame.duplicates ? "Duplicates already take over its tasks, so what is lost is its share of the work."
                         : "If the tasks are pure, `duplicates=true` lets idle workers copy the one that it is in.");
  } else {
    const Event& last = blame.last;
    finding.summary = fmt::format("the workers of {} wait for the last chunk of a run", path);
    finding.evidence.push_back(
        fmt::format("At worst rank {} ran {} for {}, and the others' tasks took {} each.", rank,
                    last.span == 1 ? fmt::format("task {}", last.offset)
                                   : fmt::format("tasks {} to {}", last.offset, last.offset + last.span - 1),
                    format_seconds(to_seconds(last.duration_ns)), format_seconds(blame.others_pace)));
    finding.advice = last.span > 1
                         ? "Let runs end in small chunks, with the pool's `policy=adaptive` and a low `min_chunk`, and "
                           "give long tasks the lowest indices."
                         : "Split the longest tasks, or give them the lowest indices so that they start first.";
  }
  if (blame.runs > 1) {
    finding.evidence.push_back(
        fmt::format("This shows in {} of the pool's runs.", format_count(std::llround(blame.runs))));
  }
  return finding;
}

void PoolRuns::report(std::vector<Finding>& findings) const {
  Blames blames;
  for (const auto& [key, run] : runs_) judge(key.first, run, blames);
  for (auto& [key, blame] : blames) {
    const std::int32_t rank = blame.last.rank;
    Finding finding = describe(std::get<0>(key), std::get<1>(key), rank, blame);
    // Only the part of its overtime in which it had a core is the worker's fault.
    const double excused = facts_.seconds_without_core(facts_.slots().of(rank)) / blame.overtime;
    const double seconds = finding.fault == Fault::straggler ? blame.seconds : blame.waits.steady_sum();
    if (facts_.price_delay(finding, seconds * (1 - excused))) findings.push_back(std::move(finding));
  }
}

}  // namespace plenum::trace
