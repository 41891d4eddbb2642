#include "sched/server/station.hpp"

#include "dsm/base/wire.hpp"
#include "sched/protocol/wire.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace plenum::sched {
namespace {

/// Between stations a message follows its route and the worker, or for an outcome the workers, that it concerns.
enum class Route : std::uint8_t { to_broker, to_worker, outcome };

template <class Workers>
dsm::Buffer& addressed(dsm::Buffer& buffer, Route route, const Workers& workers) {
  buffer.clear();
  dsm::pack(buffer, route);
  dsm::pack(buffer, workers);
  return buffer;
}

dsm::Peer peer_of(const dsm::ServiceHost& host, Endpoint worker) { return host.job().peer(static_cast<int>(worker)); }

}  // namespace

Station::Station(dsm::ServiceHost& host, const Limits& limits, std::unique_ptr<Gate> gate)
    : host_(host), broker_(*this, limits), gate_(std::move(gate)) {
  if (gate_) agency_.emplace(broker_, static_cast<Outbox&>(*this), *gate_);
}

void Station::on_message(dsm::Peer from, dsm::Bytes message) {
  if (!from.is_server()) return from_worker(from.rank, message);
  Route route{};
  dsm::unpack(message, route);
  if (route == Route::outcome) {
    std::vector<Endpoint> workers;
    dsm::unpack(message, workers);
    return deliver_outcome(workers, message);
  }
  Endpoint worker = 0;
  dsm::unpack(message, worker);
  if (route == Route::to_broker) {
    broker_.receive(worker, read_to_broker(message), now_);
  } else {
    to_local_worker(worker, read_to_worker(message));
  }
}

void Station::from_worker(Endpoint worker, dsm::Bytes bytes) {
  ToBroker message = read_to_broker(bytes);
  if (std::holds_alternative<Available>(message)) return agency_->available(worker);
  Client& client = clients_[worker];
  if (const auto* join = std::get_if<Join>(&message)) {
    client = {peer_of(host_, join->members.front().begin).domain, client.joins + 1, true};
    timers_.erase(worker);
    if (const Time limit = join->spec.settings.task_timeout; limit > Time::zero()) timers_[worker] = {limit};
  } else if (auto* report = std::get_if<Report>(&message); report != nullptr && !bytes.empty() && client.in_run) {
    report->stage = ++last_stage_;
    stages_.emplace(report->stage, Stage{dsm::Buffer(bytes), client.broker, client.joins});
  }
  if (client.in_run) to_broker(client.broker, worker, std::move(message));
}

void Station::to_broker(int domain, Endpoint worker, ToBroker message) {
  if (domain == host_.domain()) return broker_.receive(worker, std::move(message), now_);
  write(addressed(buffer_, Route::to_broker, worker), message);
  host_.send({domain}, buffer_);
}

void Station::send(Endpoint worker, ToWorker message) {
  const int domain = peer_of(host_, worker).domain;
  if (domain == host_.domain()) return to_local_worker(worker, message);
  write(addressed(buffer_, Route::to_worker, worker), message);
  host_.send({domain}, buffer_);
}

void Station::to_local_worker(Endpoint worker, const ToWorker& message) {
  if (const auto* verdict = std::get_if<Verdict>(&message)) return carry_out(worker, *verdict);
  if (std::holds_alternative<Invitation>(message))
    clients_[worker] = {host_.domain(), clients_[worker].joins + 1, true};
  buffer_.clear();
  write(buffer_, message);
  host_.send(peer_of(host_, worker), buffer_);
}

void Station::finish(std::span<const Endpoint> workers, const Outcome& outcome) {
  std::map<int, std::vector<Endpoint>> by_domain;
  for (const Endpoint worker : workers) {
    if (is_guest(worker)) {
      // It has no caller to return results to.
      clients_.at(worker).in_run = false;
      to_local_worker(worker, Outcome{});
    } else {
      by_domain[peer_of(host_, worker).domain].push_back(worker);
    }
  }
  for (const auto& [domain, listeners] : by_domain) {
    const std::size_t header = addressed(buffer_, Route::outcome, listeners).size();
    write_outcome(buffer_, outcome);
    if (domain == host_.domain()) {
      deliver_outcome(listeners, dsm::Bytes(buffer_).subspan(header));
    } else {
      host_.send({domain}, buffer_);
    }
  }
  buffer_.clear();
}

void Station::deliver_outcome(std::span<const Endpoint> workers, dsm::Bytes message) {
  for (const Endpoint worker : workers) {
    clients_.at(worker).in_run = false;
    host_.send(peer_of(host_, worker), message);
  }
}

void Station::carry_out(Endpoint worker, const Verdict& verdict) {
  const Stage stage = std::move(stages_.extract(verdict.stage).mapped());
  if (!verdict.commit) return settle(worker, stage.joins, stage.writes.size());
  host_.apply(stage.writes, [this, worker, run = verdict.run, broker = stage.broker, joins = stage.joins,
                             bytes = stage.writes.size()] {
    settle(worker, joins, bytes);
    to_broker(broker, worker, Applied{run});
  });
}

void Station::settle(Endpoint worker, std::uint64_t joins, std::uint64_t bytes) {
  const Client& client = clients_.at(worker);
  if (client.in_run && client.joins == joins) to_local_worker(worker, Settled{bytes});
}

void Station::on_departure(int rank, dsm::Departure how, const std::string& reason) {
  const auto worker = static_cast<Endpoint>(rank);
  if (is_guest(worker)) {
    broker_.depart(worker, how != dsm::Departure::closed, now_);
    return agency_->departed(worker, reason);
  }
  const auto timer = timers_.extract(worker);
  if (const auto client = clients_.find(worker); client != clients_.end() && client->second.in_run) {
    if (const std::uint64_t word = running(worker); word != 0) {
      const bool timed_out = timer && timer.mapped().expired && timer.mapped().word == word;
      to_broker(client->second.broker, worker, Crashed{word - 1, timed_out});
    }
  }
  broker_.depart(worker, how != dsm::Departure::closed, now_);
}

dsm::Clock::time_point Station::tick(dsm::Clock::time_point now) {
  now_ = now.time_since_epoch();
  Time next = check_timers();
  if (gate_) {
    gate_->poll(now_, *agency_);
    next = std::min(next, agency_->tick(now_));
    next = std::min(next, gate_->deadline());
  }
  return dsm::Clock::time_point(std::min(next, broker_.tick(now_)));
}

Time Station::check_timers() {
  using namespace std::chrono_literals;
  Time next = never;
  for (auto it = timers_.begin(); it != timers_.end();) {
    auto& [worker, timer] = *it;
    const Client& client = clients_.at(worker);
    const std::uint64_t word = running(worker);
    // A superseded copy is watched too, or it could keep the job from ending.
    if (word == 0 && !client.in_run) {
      it = timers_.erase(it);
      continue;
    }
    if (word == 0 || word != timer.word) timer = {timer.limit, word, now_};
    const Time over = now_ - timer.since - timer.limit;
    if (over >= Time::zero() && !std::exchange(timer.expired, true)) {
      if (host_.job().survive) {
        expel(worker, fmt::format("task {} ran for longer than task_timeout", word - 1));
      } else if (client.in_run) {
        to_broker(client.broker, worker, Overran{word - 1});
      }
    }
    if (over >= host_.job().lease && !host_.job().survive) {
      throw RankLost(fmt::format(
          "rank {} is still in task {} a lease after task_timeout; with survive=true the job would go on without it",
          worker, word - 1));
    }
    next = std::min(next, now_ + std::clamp<Time>(timer.limit / 8, 1ms, 250ms));
    ++it;
  }
  return next;
}

std::uint64_t Station::running(Endpoint worker) {
  return host_.scratch(static_cast<int>(worker)).words[running_word].load(std::memory_order_relaxed);
}

void Station::expel(Endpoint worker, std::string_view reason) { host_.expel(static_cast<int>(worker), reason); }

void Station::note(Event event, const Spec& spec, Interval tasks, Endpoint worker) {
  using trace::Kind;
  constexpr std::array kinds{Kind::chunk_committed, Kind::chunk_superseded, Kind::chunk_failed, Kind::chunk_lost,
                             Kind::worker_joined};
  trace::Recorder* recorder = host_.recorder();
  if (recorder == nullptr) return;
  const trace::Handle pool = recorder->named(trace::ObjectType::pool, spec.path);
  recorder->instant(
      kinds.at(static_cast<std::size_t>(event)), pool,
      {.offset = tasks.begin, .bytes = spec.serial, .span = tasks.size(), .peer = static_cast<std::int32_t>(worker)});
  recorder->forget(pool);
}

}  // namespace plenum::sched
