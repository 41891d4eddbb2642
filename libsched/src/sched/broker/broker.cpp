#include "sched/broker/broker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>

namespace plenum::sched {
namespace {

/// Empty if two members made the same call.
std::string disagreement(Endpoint first, const Spec& a, Endpoint second, const Spec& b) {
  std::string how;
  if (a.kind != b.kind || a.tasks != b.tasks) {
    how = fmt::format("rank {} called {}, but rank {} called {}", first, describe_call(a), second, describe_call(b));
  } else if (a.value_size != b.value_size || a.value_type != b.value_type) {
    how = fmt::format("ranks {} and {} gave results or items of different types", first, second);
  } else if (a.items != b.items) {
    how = fmt::format("ranks {} and {} gave different items, or in another order", first, second);
  } else if (a.job != b.job) {
    how = fmt::format("rank {} named the job '{}', but rank {} named '{}'", first, a.job, second, b.job);
  } else if (a.settings != b.settings) {
    how = fmt::format("ranks {} and {} gave the pool different options", first, second);
  } else if (a.task_type != b.task_type) {
    how = fmt::format("ranks {} and {} gave a resumable run tasks of different types", first, second);
  } else if (a.bindings != b.bindings) {
    how = fmt::format("ranks {} and {} bound the tasks to different places", first, second);
  } else {
    return {};
  }
  return fmt::format("ranks disagree on a run of '{}': {}; every member must make the same calls in the same order",
                     a.path, how);
}

std::uint64_t bytes_to_keep(const Outcome& outcome) {
  constexpr std::uint64_t bookkeeping = 1024;
  std::uint64_t bytes = bookkeeping + outcome.values.size() + outcome.order.size() * sizeof(Interval);
  for (const Subtree& tree : outcome.subtrees) bytes += sizeof tree + tree.value.size();
  for (const std::string& reason : outcome.failures.reasons) bytes += sizeof(std::string) + reason.size();
  return bytes + outcome.failures.stretches.size() * sizeof(FailureList::Stretch);
}

}  // namespace

void Broker::attach(dsm::Journal& journal) {
  journal_ = &journal;
  journal.attach(*this, condense);
}

void Broker::on_cut() {
  for (const std::uint64_t id : recorded_) running_.at(id)->run->on_cut();
}

bool Broker::is_still() const {
  return std::ranges::all_of(recorded_, [this](std::uint64_t id) { return run(id).is_still(); });
}

void Broker::proceed(dsm::Clock::time_point now) {
  for (auto next = recorded_.begin(); next != recorded_.end();) {
    const std::uint64_t id = *next;
    change(id, now.time_since_epoch(), [](Run&) {});
    next = recorded_.upper_bound(id);
  }
}

void Broker::receive(Endpoint worker, ToBroker message, Time now) {
  Record* record = nullptr;
  if (auto* opening = std::get_if<Join>(&message)) {
    const std::uint64_t group = opening->group;
    join(worker, *opening, now);
    return tidy(group, now);
  }
  if (const auto* applied = std::get_if<Applied>(&message)) {
    record = running_.at(applied->run);
    record->run->applied();
  } else if (const auto seat = seats_.find(worker); seat != seats_.end()) {
    record = seat->second.record;
    work(worker, message, seat->second, now);
  } else {
    for (const auto& [group, team] : teams_) {
      const auto is_sender = [worker](const auto& entry) { return entry.first == worker; };
      if (std::holds_alternative<Watch>(message) && std::ranges::any_of(team.waiting, is_sender))
        early_watchers_.insert(worker);
    }
    // Anything else was sent before the worker had heard that its run is over.
    const auto* late = std::get_if<Report>(&message);
    if (late != nullptr && late->stage != 0) out_.send(worker, Verdict{.stage = late->stage});
    return;
  }
  // A worker that has died gets nothing more: its departure follows.
  if (std::holds_alternative<Crashed>(message)) return;
  advance(*record, now);
  if (!record->run) tidy(record->group, now);
}

void Broker::work(Endpoint worker, ToBroker& message, Seat seat, Time now) {
  Run& run = *seat.record->run;
  if (auto* report = std::get_if<Report>(&message)) {
    run.report(seat.slot, *report, now);
  } else if (auto* fold = std::get_if<Fold>(&message)) {
    run.folded(std::move(*fold));
  } else if (const auto* crash = std::get_if<Crashed>(&message)) {
    run.crashed(seat.slot, *crash);
  } else if (const auto* halt = std::get_if<Halted>(&message)) {
    run.halted(seat.slot, *halt);
  } else if (const auto* overrun = std::get_if<Overran>(&message)) {
    run.overran(seat.slot, overrun->task);
  } else if (const auto* growth = std::get_if<Grow>(&message)) {
    run.grow(*growth);
  } else if (const auto* writes = std::get_if<Writes>(&message)) {
    run.writes(*writes);
  } else if (const auto* answer = std::get_if<Resolved>(&message)) {
    run.resolved(*answer);
  } else if (const auto* consumed = std::get_if<Consumed>(&message)) {
    run.consumed(*consumed);
  } else if (std::holds_alternative<Watch>(message)) {
    run.watch(seat.slot);
  } else {
    run.leave(seat.slot);
    run.strike_off(worker, false);
    seats_.erase(worker);
    out_.finish({&worker, 1}, std::make_shared<Outcome>());
  }
}

void Broker::join(Endpoint worker, Join& join, Time now) {
  Team& team = team_of(join);
  std::uint64_t& joins = team.joins.at(worker);
  if (joins == team.opened && team.kept_bytes > limits_.kept_bytes) {
    if (team.waiting.empty() && limits_.patience != never) team.expel_at = now + limits_.patience;
    team.waiting.emplace_back(worker, std::move(join));
    return;
  }
  Record& record = joins == team.opened ? open(team, worker, join) : team.records.at(joins);
  ++joins;
  --record.awaited;

  const std::string misuse = disagreement(record.opener, record.spec, worker, join.spec);
  const bool watches = early_watchers_.erase(worker) > 0;
  if (record.run) {
    if (!misuse.empty()) record.run->call_off(misuse);
    record.run->greet(join);
    seats_[worker] = {&record, record.run->enter(worker, now)};
    if (watches) record.run->watch(seats_[worker].slot);
    const Grow& growth = join.hiring.growth;
    if (worker != record.opener && growth.spawned + growth.from_daemons > 0) record.run->grow(growth);
    advance(record, now);
  } else if (misuse.empty()) {
    out_.finish({&worker, 1}, record.outcome);
  } else {
    out_.finish({&worker, 1}, std::make_shared<Outcome>(Outcome{.misuse = misuse}));
  }
}

void Broker::admit(std::uint64_t run, Endpoint guest, const std::vector<std::string>& labels, Time now) {
  change(run, now, [&](Run& open) { seats_[guest] = {running_.at(run), open.admit(guest, labels, now)}; });
}

void Broker::vet(Endpoint guest, const Report& report) const {
  if (const auto seat = seats_.find(guest); seat != seats_.end())
    seat->second.record->run->vet(seat->second.slot, report);
}

std::optional<std::uint64_t> Broker::idles_in(Endpoint worker) const {
  const auto seat = seats_.find(worker);
  if (seat == seats_.end() || !seat->second.record->run->idles(seat->second.slot)) return std::nullopt;
  return seat->second.record->id;
}

void Broker::change(std::uint64_t run, Time now, const std::function<void(Run&)>& change) {
  Record& record = *running_.at(run);
  change(*record.run);
  advance(record, now);
  if (!record.run) tidy(record.group, now);
}

Broker::Team& Broker::team_of(const Join& join) {
  const auto [it, fresh] = teams_.try_emplace(join.group);
  Team& team = it->second;
  if (!fresh) return team;
  for (const Interval members : join.members) {
    for (Endpoint member = members.begin; member < members.end; ++member) {
      if (departed_.contains(member)) {
        team.absent.push_back(member);
      } else {
        team.joins[member] = 0;
      }
    }
  }
  return team;
}

Broker::Record& Broker::open(Team& team, Endpoint worker, Join& join) {
  Record fresh{next_id_++, join.group, join.spec, worker, team.joins.size()};
  Record& record = team.records.emplace(team.opened++, std::move(fresh)).first->second;
  record.run = std::make_unique<Run>(record.id, join, team.absent, limits_, out_, journal_);
  if (journal_ != nullptr && record.spec.is_recorded) recorded_.insert(record.id);
  running_[record.id] = &record;
  if (!record.spec.job.empty()) named_.insert(record.id);
  return record;
}

void Broker::advance(Record& record, Time now) {
  record.run->advance(now);
  // Members that have met for the run are about to join it, and can share one copy of the outcome in each domain.
  const Settings& settings = record.spec.settings;
  if (!record.run->finished() || (record.awaited > 0 && !settings.overlap && !settings.duplicates)) return;
  const std::vector<Endpoint> workers = record.run->workers();
  record.outcome = std::make_shared<Outcome>(record.run->take_outcome());
  record.run.reset();
  running_.erase(record.id);
  named_.erase(record.id);
  recorded_.erase(record.id);
  record.bytes = bytes_to_keep(*record.outcome);
  teams_.at(record.group).kept_bytes += record.bytes;
  for (const Endpoint worker : workers) seats_.erase(worker);
  out_.finish(workers, record.outcome);
}

/// Forgets what every member has fetched, and lets in those who waited for that.
void Broker::tidy(std::uint64_t group, Time now) {
  Team& team = teams_.at(group);
  for (auto it = team.records.begin(); it != team.records.end() && it->second.awaited == 0;) {
    if (it->second.run) {
      ++it;
      continue;
    }
    team.kept_bytes -= it->second.bytes;
    it = team.records.erase(it);
    if (team.expel_at != never) team.expel_at = now + limits_.patience;
  }
  if (team.waiting.empty() || team.kept_bytes <= limits_.kept_bytes) team.expel_at = never;
  if (!team.waiting.empty() && team.kept_bytes <= limits_.kept_bytes) {
    for (auto& [worker, opening] : std::exchange(team.waiting, {})) join(worker, opening, now);
    return tidy(group, now);
  }
  if (team.records.empty()) teams_.erase(group);
}

void Broker::depart(Endpoint worker, bool lost, Time now) {
  departed_.insert(worker);
  std::set<std::uint64_t> groups;
  if (const auto seat = seats_.extract(worker)) {
    Record& record = *seat.mapped().record;
    record.run->leave(seat.mapped().slot);
    record.run->strike_off(worker, lost);
    advance(record, now);
    groups.insert(record.group);
  }
  for (auto& [group, team] : teams_) {
    const auto joins = team.joins.extract(worker);
    if (!joins) continue;
    groups.insert(group);
    team.absent.push_back(worker);
    std::erase_if(team.waiting, [&](const auto& entry) { return entry.first == worker; });
    for (auto& [number, record] : team.records) {
      if (number < joins.mapped()) continue;
      --record.awaited;
      if (!record.run) continue;
      record.run->strike_off(worker, lost);
      advance(record, now);
    }
  }
  for (const std::uint64_t group : groups) tidy(group, now);
}

Time Broker::tick(Time now) {
  Time next = never;
  // This loop removes no run. One that it finishes is recorded, and so is seen to by proceed().
  for (const auto& [id, record] : running_) {
    if (record->run->deadline() <= now) record->run->advance(now);
    next = std::min(next, record->run->deadline());
  }
  for (auto& [group, team] : teams_) {
    if (team.expel_at <= now) {
      expel_stragglers(team);
      team.expel_at = now + limits_.patience;
    }
    next = std::min(next, team.expel_at);
  }
  return next;
}

void Broker::expel_stragglers(Team& team) {
  std::uint64_t fewest = team.opened;
  for (const auto& [member, joins] : team.joins) fewest = std::min(fewest, joins);
  for (const auto& [member, joins] : team.joins) {
    if (joins == fewest && joins < team.opened) out_.expel(member, "it fell too far behind its pool's runs");
  }
}

}  // namespace plenum::sched
