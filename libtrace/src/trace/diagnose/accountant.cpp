#include "trace/diagnose/accountant.hpp"

#include <fmt/format.h>

#include <numeric>

#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

constexpr std::size_t number_of(Pastime pastime) { return static_cast<std::size_t>(pastime); }

/// Whatever holds one rank up keeps the others waiting at their next collective call, and writes travel then too.
bool may_cause(const Finding& finding, ObjectType object, Pastime waiting) {
  switch (waiting) {
    case Pastime::data: return object == ObjectType::array || object == ObjectType::variable;
    case Pastime::locks: return object == ObjectType::mutex;
    case Pastime::pool: return object == ObjectType::pool || object == ObjectType::array;
    case Pastime::mpi: return finding.fault == Fault::mpi_wait;
    default: return true;
  }
}

std::vector<TimeAccount::Place> places_of(Pastime pastime, const Summary& summary, const Places& places,
                                          SourceLines& lines, double ranks) {
  constexpr std::size_t most = 5;
  struct Sum {
    double seconds = 0;
    std::map<std::string_view, double> by_object;
  };
  std::map<std::pair<std::string, std::uint32_t>, Sum> sums;
  double all = 0;
  for (const Places::Use& use : places.uses()) {
    if (use.pastime != pastime || use.waited <= 0) continue;
    const std::string& where = lines.where(use.site);
    Sum& sum = sums[{where, where.empty() ? use.object : no_object}];
    sum.seconds += use.waited;
    sum.by_object[summary.objects[use.object].path] += use.waited;
    all += use.waited;
  }
  std::vector<TimeAccount::Place> found;
  for (const auto& [key, sum] : sums) {
    const auto chief = *std::ranges::max_element(sum.by_object, {}, [](const auto& object) { return object.second; });
    const std::string object(chief.second >= 0.9 * sum.seconds ? chief.first : "");
    if (sum.seconds >= all / 20) found.push_back({key.first, object, sum.seconds / ranks});
  }
  std::ranges::stable_sort(found, std::greater(), &TimeAccount::Place::seconds);
  found.resize(std::min(found.size(), most));
  return found;
}

std::string unexplained(Pastime pastime, const TimeAccount::Share& share) {
  constexpr std::array waits{"", "for data", "for locks", "in collective calls", "in the pool", "in MPI"};
  std::string text =
      fmt::format("Unexplained: ranks wait {} for {:.0f}% of their time, and findings account for little of it.",
                  waits.at(number_of(pastime)), 100 * share.share);
  if (share.places.empty()) return text + " It is spread over many places.";
  const TimeAccount::Place& place = share.places.front();
  if (place.where.empty() && place.object.empty()) return text;
  return fmt::format("{} The most is{}{}.", text, place.where.empty() ? "" : " at " + place.where,
                     place.object.empty() ? "" : " on `" + shortened(place.object) + '`');
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? " was" : "s were");
}

}  // namespace

std::string_view name_of(Pastime pastime) {
  constexpr std::array<std::string_view, pastime_count> names{"computing",   "data", "locks",
                                                              "collectives", "pool", "mpi"};
  return names.at(number_of(pastime));
}

Accountant::Accountant(const RunFacts& facts)
    : facts_(facts),
      everything_(facts.summary(), {}),
      usage_(facts.summary(), everything_, TimeBins(0, facts.summary().end_ns, facts.summary().end_ns)) {}

void Accountant::add(const EventTable& table) {
  usage_.add(table);
  for (std::size_t i = 0; i < table.rows; ++i) {
    const Kind kind = table.kind[i];
    if (kind == Kind::worker_lost) lost_.insert(table.peer[i]);
    if (kind == Kind::chunk_lost) redone_ += table.span[i];
    if (kind == Kind::chunk && is_duplicate(table.peer[i])) copied_ += table.span[i];
    if (kind == Kind::rank_end && !is_server(table.rank[i])) ends_ns_[table.rank[i]] = table.time_ns[i];
  }
}

std::array<double, pastime_count> Accountant::mean_seconds() const {
  const RankSlots& slots = facts_.slots();
  std::vector<double> for_news(slots.size() + 1);
  for (const Total& total : facts_.summary().totals) {
    if (total.kind == Kind::wait) for_news[slots.of(total.rank)] += to_seconds(total.duration_ns);
  }
  std::int64_t last_end_ns = 0;
  for (const auto& [rank, end_ns] : ends_ns_) last_end_ns = std::max(last_end_ns, end_ns);

  std::array<double, pastime_count> seconds{};
  const auto ranks = static_cast<double>(slots.size() - slots.servers());
  for (std::size_t slot = slots.servers(); slot < slots.size(); ++slot) {
    const ActivityTimes times = usage_.times(slot);
    const auto in = [&](Activity activity) { return to_seconds(times[static_cast<std::size_t>(activity)]); };
    const double news = std::min(for_news[slot], in(Activity::idle));
    // A member that has closed waits for the others to.
    const auto end = slots.domain(slot) >= 0 ? ends_ns_.find(slots.rank(slot)) : ends_ns_.end();
    const double closing = end != ends_ns_.end() ? to_seconds(last_end_ns - end->second) : 0;
    const std::array own{in(Activity::busy),      in(Activity::data) + news,
                         in(Activity::lock),      in(Activity::barrier) + closing,
                         in(Activity::idle)-news, in(Activity::mpi)};
    for (std::size_t pastime = 0; pastime < pastime_count; ++pastime) seconds[pastime] += own[pastime] / ranks;
  }
  return seconds;
}

void Accountant::tell_of_pool(TimeAccount& account) const {
  account.lost_workers.assign(lost_.begin(), lost_.end());
  account.redone_tasks = redone_;
  account.copied_tasks = copied_;
  if (!lost_.empty())
    account.headlines.push_back(
        fmt::format("{} lost: {}.", counted(lost_.size(), "worker"), ranks_phrase(account.lost_workers)));
  if (redone_ > 0) account.headlines.push_back(counted(redone_, "task") + " handed out again after a loss.");
  if (copied_ > 0) account.headlines.push_back(counted(copied_, "task") + " copied by idle workers.");
}

TimeAccount Accountant::account(const std::vector<Finding>& findings, const Places& places, SourceLines& lines) const {
  TimeAccount account;
  tell_of_pool(account);
  const Summary& summary = facts_.summary();
  const std::array seconds = mean_seconds();
  const double all = std::accumulate(seconds.begin(), seconds.end(), 0.0);
  for (std::size_t number = 0; number < pastime_count && all > 0; ++number) {
    const auto pastime = static_cast<Pastime>(number);
    TimeAccount::Share& share = account.shares[number] = {seconds[number], seconds[number] / all};
    if (pastime == Pastime::computing) continue;
    share.places = places_of(pastime, summary, places, lines,
                             static_cast<double>(facts_.slots().size() - facts_.slots().servers()));
    double explained = 0;
    for (const Finding& finding : findings) {
      // In one domain an estimate is of another machine's time.
      if (may_cause(finding, summary.objects[finding.object].type, pastime) &&
          !(finding.estimated && facts_.one_domain()))
        explained += finding.cost_seconds;
    }
    share.unexplained = share.share > 0.1 && explained < share.seconds / 3;
    if (share.unexplained) account.headlines.push_back(unexplained(pastime, share));
  }
  return account;
}

}  // namespace plenum::trace
