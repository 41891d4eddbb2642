#include "trace/diagnose/phases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "trace/diagnose/delays.hpp"
#include "trace/output/text.hpp"
#include "trace/views/usage.hpp"

namespace plenum::trace {
namespace {

// One rank's work over the phases, and how far it was beyond the group's mean in each.
struct Load {
  double seconds = 0;
  double phases = 0;
  double phases_behind = 0;
  Delays excesses;
};

}  // namespace

Phases::Phases(const RunFacts& facts) : facts_(facts), ranks_(facts.slots().size() + 1), bytes_(ranks_.size()) {
  constexpr std::uint64_t most_kept = 1'000'000;
  std::uint64_t barriers = 0;
  for (const Total& total : facts.summary().totals) {
    if (total.kind == Kind::barrier) barriers += total.count;
    if (is_access(total.kind)) bytes_[facts.slots().of(total.rank)] += static_cast<double>(total.bytes);
  }
  thinning_ = barriers / most_kept + 1;
}

void Phases::add(const EventTable& table) {
  for (std::size_t i = 0; i < table.rows; ++i) {
    const Kind kind = table.kind[i];
    if (kind == Kind::barrier) {
      count_waits(ranks_[facts_.slots().of(table.rank[i])], table.thread[i]);
      end_phase(facts_.slots().of(table.rank[i]), table.object[i], table.time_ns[i] - table.duration_ns[i],
                table.time_ns[i]);
    } else if (kind == Kind::rank_begin) {
      ranks_[facts_.slots().of(table.rank[i])].starts.front().time_ns = table.time_ns[i];
    } else if (table.duration_ns[i] > 0 &&
               (kind == Kind::chunk || (contains(waiting_kinds, kind) && table.task[i] == no_task))) {
      Rank& rank = ranks_[facts_.slots().of(table.rank[i])];
      if (kind == Kind::chunk || kind == Kind::pool_wait) {
        rank.waited_ns += table.duration_ns[i];
        continue;
      }
      const std::int64_t in_phase = std::max<std::int64_t>(table.time_ns[i] - rank.starts.back().time_ns, 0);
      const std::int64_t waited = std::min(table.duration_ns[i], in_phase);
      Waits& waits = rank.threads[table.thread[i]];
      waits.all_ns += waited;
      waits.for_news_ns += kind == Kind::wait ? waited : 0;
    }
  }
}

void Phases::count_waits(Rank& rank, std::uint32_t arriving_thread) {
  std::int64_t longest = 0;
  for (const auto& [thread, waits] : rank.threads)
    longest = std::max(longest, waits.all_ns - (thread == arriving_thread ? 0 : waits.for_news_ns));
  rank.waited_ns += longest;
  rank.threads.clear();
}

void Phases::end_phase(std::size_t slot, std::uint32_t group, std::int64_t arrived_ns, std::int64_t left_ns) {
  // A subgroup's barriers count as work in the groups around it, so that its imbalance is reported once.
  Rank& rank = ranks_[slot];
  const std::size_t size = facts_.summary().objects[group].members.size();
  while (rank.starts.back().group_size < size) rank.starts.pop_back();
  const std::uint64_t phase = rank.phases[group]++;
  const Start start = rank.starts.back();
  const bool always = phase < 16 || to_seconds(left_ns - start.time_ns) >= longest_stall_seconds;
  // Hashed, so that phases of every sort in a loop are kept.
  if (slot < facts_.slots().size() && (always || ((phase * 0x9e3779b97f4a7c15) >> 32U) % thinning_ == 0)) {
    const std::int64_t work = arrived_ns - start.time_ns - (rank.waited_ns - start.waited_ns);
    work_[group].push_back({phase, static_cast<std::uint32_t>(slot), static_cast<float>(always ? 1 : thinning_),
                            to_seconds(std::max<std::int64_t>(work, 0))});
  }
  if (start.group_size == size) rank.starts.pop_back();
  rank.starts.push_back({size, left_ns, rank.waited_ns});
}

void Phases::report(std::vector<Finding>& findings) {
  for (auto& [group, work] : work_) report(group, work, findings);
}

void Phases::report(std::uint32_t group, std::vector<Work>& work, std::vector<Finding>& findings) const {
  std::sort(work.begin(), work.end(), [](const Work& a, const Work& b) { return a.phase < b.phase; });
  std::map<std::size_t, Load> loads;
  double long_delays = 0;  // whichever rank causes them
  for (auto first = work.begin(); first != work.end();) {
    const auto last = std::find_if(first, work.end(), [&](const Work& one) { return one.phase != first->phase; });
    double mean = 0;
    for (auto one = first; one != last; ++one) mean += one->seconds / static_cast<double>(last - first);
    double delay = 0;
    for (auto one = first; one != last && last - first > 1; ++one) {
      Load& load = loads[one->slot];
      load.seconds += one->seconds * one->weight;
      load.phases += one->weight;
      load.phases_behind += one->seconds > 1.1 * mean ? one->weight : 0;
      load.excesses.add(one->seconds - mean, one->weight);
      delay = std::max(delay, one->seconds - mean);
    }
    long_delays += delay >= longest_stall_seconds ? delay : 0;
    first = last;
  }
  if (loads.empty()) return;

  std::map<std::size_t, double> excesses;
  std::size_t slowest = loads.begin()->first;
  double without_core = 0;
  for (auto& [slot, load] : loads) {
    excesses[slot] = load.excesses.steady_sum() - facts_.seconds_without_core(slot);
    if (excesses[slot] > excesses[slowest]) slowest = slot;
    without_core += facts_.seconds_without_core(slot);
  }
  Finding finding{.fault = Fault::imbalance, .object = group};
  const bool moving = long_delays - without_core > 2 * std::max(excesses[slowest], 0.0);
  if (!facts_.price_delay(finding, moving ? long_delays - without_core : excesses[slowest])) return;

  const std::string path = quoted_path(facts_.summary().objects[group]);
  std::vector<double> others;
  double most_bytes = 0;
  double most_with_core = 0;
  for (const auto& [slot, load] : loads) {
    if (moving || excesses[slot] >= excesses[slowest] / 2) finding.ranks.push_back(facts_.slots().rank(slot));
    if (slot == slowest) continue;
    others.push_back(load.seconds);
    most_with_core = std::max(most_with_core, load.seconds - facts_.seconds_without_core(slot));
    most_bytes = std::max(most_bytes, bytes_[slot]);
  }
  std::sort(others.begin(), others.end());
  const Load& load = loads[slowest];
  finding.advice =
      "Even out the work between collective calls, or hand it out as tasks with `Pool::for_each()`, which balances "
      "them as they run.";
  if (moving) {
    finding.summary = fmt::format("the ranks of {} wait for a different one of them from phase to phase", path);
    finding.evidence.push_back(fmt::format("Over {} phases, the slowest rank of each works {} longer than the mean.",
                                           format_count(std::llround(load.phases)), format_seconds(long_delays)));
    findings.push_back(std::move(finding));
    return;
  }
  finding.summary = fmt::format("{} {} the rest of {} waiting at its collective calls", ranks_phrase(finding.ranks),
                                finding.ranks.size() == 1 ? "keeps" : "keep", path);
  finding.evidence.push_back(fmt::format("Rank {} works for {}, and the others for {} to {}.",
                                         facts_.slots().rank(slowest), format_seconds(load.seconds),
                                         format_seconds(others.front()), format_seconds(others.back())));
  finding.evidence.push_back(fmt::format("It is behind in {} of {} phases.",
                                         format_count(std::llround(load.phases_behind)),
                                         format_count(std::llround(load.phases))));
  // One rank that is slow on as much data as its even peers has a problem of its own.
  if (finding.ranks.size() == 1 && others.size() > 1 && others.front() > 0.7 * most_with_core &&
      load.phases_behind >= 3 && bytes_[slowest] > 0 && bytes_[slowest] <= 1.1 * most_bytes) {
    finding.fault = Fault::straggler;
    finding.evidence.push_back(
        fmt::format("It accesses no more shared data than they do ({}).", format_bytes(bytes_[slowest])));
    finding.advice =
        "Look for what slows that rank: its node, its binding, or work that only it does. With `Pool::for_each()` in "
        "place of fixed shares, the others would take over its work.";
  }
  findings.push_back(std::move(finding));
}

}  // namespace plenum::trace
