#include "sched/server/station.hpp"

#include "base/arithmetic.hpp"
#include "base/pages.hpp"
#include "base/wire.hpp"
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
enum class Route : std::uint8_t { to_broker, to_worker, outcome, more };
constexpr Route last_of(Route /*tag*/) { return Route::more; }

template <class Workers>
base::Buffer& addressed(base::Buffer& buffer, Route route, const Workers& workers) {
  buffer.clear();
  base::pack(buffer, route);
  base::pack(buffer, workers);
  return buffer;
}

dsm::Peer peer_of(const dsm::ServiceHost& host, Endpoint worker) { return host.job().peer(static_cast<int>(worker)); }

}  // namespace

Station::Station(dsm::ServiceHost& host, const Limits& limits, std::unique_ptr<Gate> gate)
    : host_(host), piece_bytes_(limits.piece_bytes), broker_(*this, limits), gate_(std::move(gate)) {
  constexpr int leases_of_hope = 6;
  const dsm::Job& job = host.job();
  const bool invites = job.invites && job.seats[0].domain == host.domain();
  if (gate_) agency_.emplace(broker_, static_cast<Outbox&>(*this), *gate_, job.lease * (invites ? leases_of_hope : 0));
}

void Station::on_message(dsm::Peer from, base::Bytes message) {
  const DefaultArithmetic arithmetic;  // a rank's own thread serves while it waits
  if (!from.is_server() && is_guest(from.rank)) return from_guest(from.rank, message);
  if (!is_piece(message))
    return from.is_server() ? from_station(from.domain, message) : from_worker(from.rank, message);
  Assembly& assembly = from.is_server() ? from_stations_[from.domain] : clients_[from.rank].sent;
  if (const auto whole = assembly.add(message)) on_message(from, *whole);
}

/// Nonsense from a member ends the job, but a guest is only dropped.
void Station::from_guest(Endpoint guest, base::Bytes bytes) {
  Client& client = clients_[guest];
  if (client.has_left) return;
  std::optional<base::Buffer> whole;
  ToBroker message;
  try {
    if (is_piece(bytes)) {
      constexpr std::uint64_t longest = std::uint64_t{4} << 30;
      base::require(base::unpacked<std::uint64_t>(bytes.subspan(1)) <= longest, "a message is too long");
      whole = client.sent.add(bytes);
      if (!whole) return;
      bytes = *whole;
    }
    message = read_to_broker(bytes);
    check_guest(guest, message, bytes);
  } catch (const base::Corrupt& fault) {
    client.has_left = true;
    return gate_->dismiss(guest, sent_nonsense(fault));
  }
  // The broker counts on a departure after a crash.
  client.has_left = std::holds_alternative<Crashed>(message);
  if (client.has_left) gate_->dismiss(guest, "has crashed");
  pass_on(guest, std::move(message), bytes);
}

void Station::check_guest(Endpoint guest, const ToBroker& message, base::Bytes writes) {
  if (const auto* report = std::get_if<Report>(&message)) {
    base::require(report->stage == 0, "a report has a stage already");
    for (const dsm::Touch& touch : report->touches) host_.guests()->check_touch(static_cast<int>(guest), touch);
    host_.guests()->check_log(static_cast<int>(guest), writes);
    return broker_.vet(guest, *report);
  }
  if (const auto* news = std::get_if<Writes>(&message))
    return host_.guests()->check_touch(static_cast<int>(guest), news->variable);
  const bool may_be_available = std::holds_alternative<Available>(message) && !clients_.at(guest).in_run;
  base::require(may_be_available || std::holds_alternative<Leave>(message) || std::holds_alternative<More>(message) ||
                    std::holds_alternative<Crashed>(message),
                "a message is not one that a late worker may send now");
}

void Station::from_station(int domain, base::Bytes message) {
  Route route{};
  base::unpack(message, route);
  if (route == Route::outcome) {
    std::vector<Endpoint> workers;
    base::unpack(message, workers);
    base::require(!workers.empty(), "an outcome is for no one");
    auto whole = is_piece(message) ? clients_.at(workers.front()).outcome.add(message) : base::Buffer(message);
    if (!whole) return host_.send({domain}, addressed(buffer_, Route::more, workers.front()));
    return deliver_outcome(workers, std::make_shared<base::Buffer>(std::move(*whole)), nullptr);
  }
  Endpoint worker = 0;
  base::unpack(message, worker);
  if (route == Route::more) {
    // One that was sent before the last piece came may find the feed gone, or the next one, which then goes faster.
    feed(worker);
  } else if (route == Route::to_broker) {
    broker_.receive(worker, read_to_broker(message), now_);
  } else {
    to_local_worker(worker, read_to_worker(message));
  }
}

void Station::from_worker(Endpoint worker, base::Bytes bytes) {
  const base::Bytes whole = bytes;
  ToBroker message = read_to_broker(bytes);
  if (whole.size() > piece_bytes_) base::Wake(whole.data()).pass(bytes.data());
  pass_on(worker, std::move(message), bytes);
}

void Station::pass_on(Endpoint worker, ToBroker message, base::Bytes writes) {
  if (std::holds_alternative<Available>(message)) return agency_.value().available(worker);
  if (std::holds_alternative<More>(message)) return feed(worker);
  Client& client = clients_[worker];
  if (const auto* join = std::get_if<Join>(&message)) {
    client = {peer_of(host_, join->members.front().begin).domain, client.joins + 1, true};
    timers_.erase(worker);
    if (const Time limit = join->spec.settings.task_timeout; limit > Time::zero()) timers_[worker] = {limit};
  } else if (auto* report = std::get_if<Report>(&message);
             report != nullptr && (!writes.empty() || !report->touches.empty()) && client.in_run) {
    report->stage = ++last_stage_;
    Stage& stage =
        stages_.emplace(report->stage, Stage{{}, client.broker, client.joins, report->touches}).first->second;
    report->touches.resize(std::min<std::size_t>(report->touches.size(), 1));
    base::consume(writes, piece_bytes_, [&](base::Bytes piece) { stage.writes.append(piece); });
  }
  if (client.in_run) to_broker(client.broker, worker, std::move(message));
}

void Station::to_broker(int domain, Endpoint worker, ToBroker message) {
  if (domain == host_.domain()) return broker_.receive(worker, std::move(message), now_);
  write(addressed(buffer_, Route::to_broker, worker), ToBroker(std::move(message)));
  send_in_pieces(buffer_, {}, piece_bytes_, [&](base::Bytes piece) { host_.send({domain}, piece); });
  buffer_.clear();
}

void Station::send(Endpoint worker, ToWorker message) {
  const int domain = peer_of(host_, worker).domain;
  if (domain == host_.domain()) return to_local_worker(worker, message);
  write(addressed(buffer_, Route::to_worker, worker), message);
  send_buffer({domain});
}

void Station::send_buffer(dsm::Peer to) {
  host_.send(to, buffer_);
  if (buffer_.size() > 2 * piece_bytes_) buffer_ = {};
}

void Station::to_local_worker(Endpoint worker, const ToWorker& message) {
  if (const auto* verdict = std::get_if<Verdict>(&message)) return carry_out(worker, *verdict);
  if (std::holds_alternative<Invitation>(message))
    clients_[worker] = {host_.domain(), clients_[worker].joins + 1, true, clients_[worker].has_left,
                        std::move(clients_[worker].sent)};
  buffer_.clear();
  write(buffer_, message);
  send_buffer(peer_of(host_, worker));

  const auto* recall = std::get_if<Recall>(&message);
  if (recall == nullptr || is_guest(worker)) return;
  ++host_.scratch(static_cast<int>(worker)).words[recalls_word];
  if (const std::uint64_t word = running(worker); word != 0 && recall->awaited) {
    // Through the host even to this domain, since the broker may be the caller.
    write(addressed(buffer_, Route::to_broker, worker), ToBroker(Halted{word - 1, recall->tasks}));
    host_.send({clients_.at(worker).broker}, buffer_);
  }
}

void Station::finish(std::span<const Endpoint> workers, const std::shared_ptr<const Outcome>& outcome) {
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
  const auto head = std::make_shared<base::Buffer>();
  write_outcome(*head, *outcome);
  for (const auto& [domain, listeners] : by_domain) {
    if (domain == host_.domain()) {
      deliver_outcome(listeners, head, outcome);
    } else {
      start_feed(listeners.front(),
                 {{domain}, base::Buffer(base::Bytes(addressed(buffer_, Route::outcome, listeners))), head, outcome});
    }
  }
}

void Station::deliver_outcome(std::span<const Endpoint> workers, const std::shared_ptr<const base::Buffer>& head,
                              const std::shared_ptr<const Outcome>& tail) {
  for (const Endpoint worker : workers) {
    Client& client = clients_.at(worker);
    client.in_run = false;
    if (!client.has_left) start_feed(worker, {peer_of(host_, worker), {}, head, tail});
  }
}

/// A rank's ring holds two pieces. Between servers, more hide the way there and back.
void Station::start_feed(Endpoint first_worker, Feed fresh) {
  const int window = fresh.to.is_server() ? 16 : 2;
  feeds_.insert_or_assign(first_worker, std::move(fresh));
  for (int i = 0; i < window; ++i) feed(first_worker);
}

void Station::feed(Endpoint first_worker) {
  const auto entry = feeds_.find(first_worker);
  if (entry == feeds_.end()) return;
  Feed& feed = entry->second;
  const base::Bytes head = *feed.head, tail = feed.tail ? base::Bytes(feed.tail->values) : base::Bytes();
  const std::size_t total = head.size() + tail.size();
  buffer_.assign(feed.address);
  if (total <= piece_bytes_) {
    buffer_.append(head);
    buffer_.append(tail);
    feed.sent = total;
  } else {
    const base::Bytes rest = feed.sent < head.size() ? head.subspan(feed.sent) : tail.subspan(feed.sent - head.size());
    const base::Bytes piece = rest.first(std::min(rest.size(), piece_bytes_));
    write_piece(buffer_, total, piece);
    feed.sent += piece.size();
  }
  host_.send(feed.to, buffer_);
  if (feed.sent == total) feeds_.erase(entry);
}

void Station::carry_out(Endpoint worker, const Verdict& verdict) {
  Stage stage = std::move(stages_.at(verdict.stage));
  stages_.erase(verdict.stage);
  const std::size_t bytes = stage.writes.size();
  if (!verdict.commit) return settle(worker, stage.joins, bytes);
  auto visible = [this, worker, run = verdict.run, broker = stage.broker, joins = stage.joins, bytes] {
    settle(worker, joins, bytes);
    to_broker(broker, worker, Applied{run});
  };
  if (!verdict.record) return host_.apply(std::move(stage.writes), std::move(visible));
  host_.journal()->apply(verdict.record, std::move(stage.writes), std::move(stage.touches), std::move(visible));
}

void Station::settle(Endpoint worker, std::uint64_t joins, std::uint64_t bytes) {
  const Client& client = clients_.at(worker);
  if (client.in_run && client.joins == joins) to_local_worker(worker, Settled{bytes});
}

void Station::on_departure(int rank, dsm::Departure how, const std::string& reason) {
  const auto worker = static_cast<Endpoint>(rank);
  if (is_guest(worker)) {
    if (const auto found = clients_.find(worker); found != clients_.end()) found->second.sent = {};
    broker_.depart(worker, how != dsm::Departure::closed, now_);
    return agency_->departed(worker, reason);
  }
  const auto timer = timers_.extract(worker);
  if (const auto found = clients_.find(worker); found != clients_.end()) {
    Client& client = found->second;
    client.has_left = true;
    client.sent = {};
    feeds_.erase(worker);
    if (const std::uint64_t word = running(worker); word != 0 && client.in_run) {
      const bool timed_out = timer && timer.mapped().expired && timer.mapped().word == word;
      to_broker(client.broker, worker, Crashed{word - 1, timed_out, host_.scratch(rank).crashed});
    }
  }
  broker_.depart(worker, how != dsm::Departure::closed, now_);
}

dsm::Clock::time_point Station::tick(dsm::Clock::time_point now) {
  now_ = now.time_since_epoch();
  if (!std::exchange(has_ticked_, true) && host_.journal() != nullptr) broker_.attach(*host_.journal());
  Time next = check_timers();
  if (gate_) {
    gate_->poll(now_, *agency_);
    next = std::min(next, agency_->tick(now_));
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
  return host_.scratch(static_cast<int>(worker)).words[running_word].load();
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
