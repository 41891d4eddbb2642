#pragma once

#include "sched/broker/outbox.hpp"
#include "sched/broker/run.hpp"
#include "sched/protocol/messages.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace plenum::sched {

/// Keeps the runs of any number of groups. A member's k-th Join enters its group's k-th run, which the first such Join
/// opens, and a run's outcome is kept until every living member has it.
class Broker final : private dsm::JournalUser {
 public:
  explicit Broker(Outbox& out, const Limits& limits = {}) : out_(out), limits_(limits) {}

  /// Lets it record runs, and restore them.
  void attach(dsm::Journal&);

  void receive(Endpoint worker, ToBroker message, Time now);
  /// A worker has left for good. Any Crashed comes first.
  void depart(Endpoint worker, bool lost, Time now);
  /// Does what has come due, and returns when it should next be called if nothing else happens.
  Time tick(Time now);

  /// The unfinished runs of named jobs, oldest first.
  const std::set<std::uint64_t>& open_to_guests() const { return named_; }
  const Run& run(std::uint64_t id) const { return *running_.at(id)->run; }
  /// Lets a late worker into such a run, as a Join would.
  void admit(std::uint64_t run, Endpoint guest, const std::vector<std::string>& labels, Time now);
  /// Throws Corrupt unless a late worker could have made this report.
  void vet(Endpoint guest, const Report& report) const;
  /// The run in which a worker waits with nothing to do, if any.
  std::optional<std::uint64_t> idles_in(Endpoint worker) const;
  /// Changes a run, which may finish it.
  void change(std::uint64_t run, Time now, const std::function<void(Run&)>& change);

  /// Whether it remembers no run.
  bool empty() const { return teams_.empty(); }

 private:
  /// A run from its opening until the last member has its outcome.
  struct Record {
    std::uint64_t id, group;
    Spec spec;
    Endpoint opener;
    std::uint64_t awaited;  // living members that have not joined
    std::unique_ptr<Run> run{};
    std::shared_ptr<const Outcome> outcome{};
    std::uint64_t bytes = 0;
  };
  struct Team {
    std::unordered_map<Endpoint, std::uint64_t> joins;  // of each living member
    std::vector<Endpoint> absent;
    std::map<std::uint64_t, Record> records;  // by the number of joins before
    std::uint64_t opened = 0, kept_bytes = 0;
    std::vector<std::pair<Endpoint, Join>> waiting;  // to open a run while too much is kept
    Time expel_at = never;
  };
  struct Seat {
    Record* record;
    Slot slot;
  };

  void on_cut() override;
  bool is_still() const override;
  void proceed(dsm::Clock::time_point now) override;

  void join(Endpoint worker, Join& join, Time now);
  Team& team_of(const Join& join);
  Record& open(Team& team, Endpoint worker, Join& join);
  void work(Endpoint worker, ToBroker& message, Seat seat, Time now);
  void advance(Record& record, Time now);
  void tidy(std::uint64_t group, Time now);
  void expel_stragglers(Team& team);

  Outbox& out_;
  Limits limits_;
  std::map<std::uint64_t, Team> teams_;  // only while some member is behind another
  std::map<std::uint64_t, Record*> running_;
  std::set<std::uint64_t> named_, recorded_;
  dsm::Journal* journal_ = nullptr;
  std::unordered_map<Endpoint, Seat> seats_;
  std::unordered_set<Endpoint> departed_;
  std::unordered_set<Endpoint> early_watchers_;  // whose Join is waiting
  std::uint64_t next_id_ = 1;
};

}  // namespace plenum::sched
