#include "trace/views/usage.hpp"

#include <numeric>
#include <utility>

namespace plenum::trace {
namespace {

constexpr std::size_t index_of(Activity activity) { return static_cast<std::size_t>(activity); }

Activity activity_of(Kind kind) {
  switch (kind) {
    case Kind::serve: return Activity::busy;
    case Kind::lock_wait: return Activity::lock;
    case Kind::barrier: return Activity::barrier;
    case Kind::mpi_call: return Activity::mpi;
    case Kind::wait:
    case Kind::pool_wait: return Activity::idle;
    default: return Activity::data;
  }
}

Activity activity_of_state(std::string_view state) {
  if (state == name_of(State::access)) return Activity::data;
  if (state == name_of(State::lock)) return Activity::lock;
  if (state == name_of(State::barrier)) return Activity::barrier;
  if (state == name_of(State::mpi)) return Activity::mpi;
  return state == name_of(State::pool) || state == name_of(State::idle) ? Activity::idle : Activity::busy;
}

}  // namespace

TimeUsage::TimeUsage(const Summary& summary, const Selection& selection, const TimeBins& bins)
    : summary_(summary),
      selection_(selection),
      slots_(summary),
      bins_(bins),
      ranks_(slots_.size() + 1, Rank{.end_ns = summary.end_ns}),
      waited_(bins.size()),
      served_(bins.size()) {
  constexpr std::size_t most_spans = std::size_t{1} << 19U;
  const std::size_t room = std::max<std::size_t>(most_spans / std::max<std::size_t>(slots_.threaded(), 4), 256);
  for (Rank& rank : ranks_) rank.waits = Coverage(room);
  if (summary.rows == 0) add_totals();
}

ColumnSet TimeUsage::columns(const Summary& summary) {
  const auto is_loss = [](const Total& total) { return total.kind == Kind::worker_lost; };
  return column::time_ns | column::duration_ns | column::rank | column::kind | column::object |
         (std::any_of(summary.totals.begin(), summary.totals.end(), is_loss) ? column::peer : 0);
}

void TimeUsage::add_totals() {
  for (const Total& total : summary_.totals) {
    if (total.kind == Kind::serve || (contains(waiting_kinds, total.kind) && selection_.has_object(total.object))) {
      // Totals do not say whose waits overlapped. Only one thread at a time is in a collective call or a pool.
      const std::size_t slot = slots_.of(total.rank);
      const bool alone = total.kind == Kind::barrier || total.kind == Kind::pool_wait;
      ranks_[slot].times[index_of(activity_of(total.kind))] += total.duration_ns / (alone ? 1 : slots_.threads(slot));
    }
  }
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    ActivityTimes& times = ranks_[slot].times;
    const double all = std::accumulate(times.begin(), times.end(), 0.0);
    const auto run = static_cast<double>(summary_.end_ns);
    if (slots_.threads(slot) == 1 || all <= run) continue;
    for (std::int64_t& time : times) time = static_cast<std::int64_t>(static_cast<double>(time) * run / all);
  }
}

void TimeUsage::add(const EventTable& table) {
  for (std::size_t i = 0; i < table.rows; ++i) {
    const Kind kind = table.kind[i];
    const std::int64_t time = table.time_ns[i];
    if (contains(waiting_kinds | kinds_of(Kind::serve), kind)) {
      if (table.duration_ns[i] > 0 && (kind == Kind::serve || selection_.has_object(table.object[i]))) {
        add_span(table.rank[i], activity_of(kind), time - table.duration_ns[i], time);
      }
    } else if (kind == Kind::sample) {
      // A sample stands for the time since the one before.
      const std::int64_t from = std::exchange(ranks_[slots_.of(table.rank[i])].sampled_ns, time);
      add_span(table.rank[i], activity_of_state(summary_.objects[table.object[i]].path), from, time);
    } else if (kind == Kind::rank_begin) {
      Rank& rank = ranks_[slots_.of(table.rank[i])];
      rank.begin_ns = rank.sampled_ns = time;
    } else if (kind == Kind::rank_end || (kind == Kind::worker_lost && !table.peer.empty())) {
      Rank& rank = ranks_[slots_.of(kind == Kind::rank_end ? table.rank[i] : table.peer[i])];
      rank.end_ns = std::min(rank.end_ns, time);
    }
  }
}

void TimeUsage::add_span(std::int32_t rank, Activity activity, std::int64_t from_ns, std::int64_t to_ns) {
  // What is not recorded is work on a compute rank, and idleness on a server.
  if ((activity == Activity::busy) != is_server(rank) || !selection_.has_rank(rank)) return;
  const std::size_t slot = slots_.of(rank);
  std::int64_t& total = ranks_[slot].times[index_of(activity)];
  std::vector<std::int64_t>& series = is_server(rank) ? served_ : waited_;
  const auto count = [&](std::int64_t from, std::int64_t to) {
    bins_.spread(from, to, [&](std::size_t bin, std::int64_t ns) {
      series[bin] += ns;
      total += ns;
    });
  };
  if (slots_.threads(slot) > 1) {
    ranks_[slot].waits.add(bins_.clamp(from_ns), bins_.clamp(to_ns), count);
  } else {
    count(from_ns, to_ns);
  }
}

ActivityTimes TimeUsage::times(std::size_t slot) const {
  const Rank& rank = ranks_[slot];
  ActivityTimes times = rank.times;
  const std::int64_t alive = bins_.clamp(rank.end_ns) - bins_.clamp(rank.begin_ns);
  const std::int64_t rest = alive - std::accumulate(times.begin(), times.end(), std::int64_t{0});
  times[index_of(slot < slots_.servers() ? Activity::idle : Activity::busy)] += std::max<std::int64_t>(rest, 0);
  return times;
}

std::vector<double> TimeUsage::busy_shares(bool servers) const {
  std::vector<std::int64_t> alive(bins_.size());
  std::int64_t counted = 0;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    if ((slot < slots_.servers()) != servers || !selection_.has_rank(slots_.rank(slot))) continue;
    ++counted;
    bins_.spread(ranks_[slot].begin_ns, ranks_[slot].end_ns,
                 [&](std::size_t bin, std::int64_t ns) { alive[bin] += ns; });
  }
  std::vector<double> shares(bins_.size());
  for (std::size_t bin = 0; bin < shares.size(); ++bin) {
    const std::int64_t whole = counted * (bins_.clamp(bins_.begin_ns(bin + 1)) - bins_.begin_ns(bin));
    const std::int64_t busy = servers ? served_[bin] : alive[bin] - waited_[bin];
    if (whole > 0) shares[bin] = std::clamp(static_cast<double>(busy) / static_cast<double>(whole), 0.0, 1.0);
  }
  return shares;
}

MemoryUsage::MemoryUsage(const Summary& summary, const Selection& selection, const TimeBins& bins)
    : selection_(selection), slots_(summary), bins_(bins) {
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    if (slots_.domain(slot) >= 0 && selection.has_rank(slots_.rank(slot))) changes_[slots_.domain(slot)];
  }
  constexpr std::size_t most_instants = std::size_t{1} << 20U;
  steps_ = std::clamp<std::size_t>(most_instants / (bins.size() * (changes_.size() + 1)), 1, 64);
  for (auto& [domain, changes] : changes_) changes.resize(bins.size() * steps_ + 1);
}

void MemoryUsage::add(const EventTable& table) {
  for (std::size_t i = 0; i < table.rows; ++i) {
    const Kind kind = table.kind[i];
    if (!contains(kinds, kind) || table.time_ns[i] > bins_.to_ns() || !selection_.has_object(table.object[i])) continue;
    const auto domain = changes_.find(slots_.domain(slots_.of(table.rank[i])));
    if (domain == changes_.end()) continue;
    // Instant 0 is the start of the selected time, and a change shows from the first instant after it.
    std::size_t instant = 0;
    if (table.time_ns[i] > bins_.from_ns()) {
      const std::size_t bin = bins_.of(table.time_ns[i]);
      const std::size_t step = (table.time_ns[i] - bins_.begin_ns(bin)) * steps_ / bins_.width_ns();
      instant = bin * steps_ + std::min(step + 1, steps_);
    }
    const auto bytes = static_cast<std::int64_t>(table.bytes[i] * table.count[i]);
    MemoryLevel& change = domain->second[instant];
    (kind == Kind::home_alloc || kind == Kind::home_free ? change.homes : change.copies) +=
        kind == Kind::home_alloc || kind == Kind::copy_alloc ? bytes : -bytes;
  }
}

std::map<std::int32_t, std::vector<MemoryLevel>> MemoryUsage::peaks() const {
  std::map<std::int32_t, std::vector<MemoryLevel>> all;
  for (const auto& [domain, changes] : changes_) {
    std::vector<MemoryLevel>& peaks = all[domain];
    peaks.resize(bins_.size());
    MemoryLevel level = changes.front();
    for (std::size_t instant = 1; instant < changes.size(); ++instant) {
      level.homes += changes[instant].homes;
      level.copies += changes[instant].copies;
      MemoryLevel& peak = peaks[(instant - 1) / steps_];
      peak = {std::max(peak.homes, level.homes), std::max(peak.copies, level.copies)};
    }
  }
  return all;
}

}  // namespace plenum::trace
