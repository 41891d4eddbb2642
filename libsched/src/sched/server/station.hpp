#pragma once

#include "dsm/service/service.hpp"
#include "sched/broker/agency.hpp"
#include "sched/broker/broker.hpp"
#include "sched/gate/gate.hpp"
#include "sched/protocol/messages.hpp"
#include "trace/record/recorder.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

namespace plenum::sched {

/// The pool's part of one domain's server: the broker of the groups whose lowest rank is in this domain, and the agent
/// of this domain's workers.
///
/// As their agent it keeps a slice's array writes while the broker decides, and then applies or drops them. The writes
/// never pass through another domain's broker, and once a Report has arrived its worker's death changes nothing.
/// It reads no clock: time comes from tick().
class Station final : public dsm::Service, private Outbox {
 public:
  /// Without a gate it takes no late workers.
  Station(dsm::ServiceHost& host, const Limits& limits, std::unique_ptr<Gate> gate = {});

  void on_message(dsm::Peer from, base::Bytes message) override;
  void on_departure(int rank, dsm::Departure how, const std::string& reason) override;
  void to_guest(int guest, base::Bytes stream) override { gate_->deliver(guest, stream); }
  dsm::Clock::time_point tick(dsm::Clock::time_point now) override;
  std::string_view milestone_name() const override { return "pool run"; }

  /// Whether it keeps no run, outcome or writes.
  bool empty() const { return broker_.empty() && stages_.empty() && feeds_.empty(); }

 private:
  /// A worker of this domain.
  struct Client {
    int broker = 0;           // the domain of its last run's broker
    std::uint64_t joins = 0;  // so far
    bool in_run = false, has_left = false;
    Assembly sent{}, outcome{};  // an outcome for several workers is kept by the first
  };
  /// A long outcome on its way to a worker, or to the server of several. Each piece that is answered lets another go.
  struct Feed {
    dsm::Peer to;
    base::Buffer address;
    std::shared_ptr<const base::Buffer> head;
    std::shared_ptr<const Outcome> tail;  // its values, if they are not in the head
    std::size_t sent = 0;
  };
  struct Stage {
    base::Buffer writes;
    int broker;
    std::uint64_t joins;
    std::vector<dsm::Touch> touches;
  };
  /// Watches one worker's tasks for task_timeout.
  struct Timer {
    Time limit;
    std::uint64_t word = 0;
    Time since{};
    bool expired = false;
  };

  void from_worker(Endpoint worker, base::Bytes bytes);
  void from_guest(Endpoint guest, base::Bytes bytes);
  void check_guest(Endpoint guest, const ToBroker& message, base::Bytes writes);
  void pass_on(Endpoint worker, ToBroker message, base::Bytes writes);
  void from_station(int domain, base::Bytes bytes);
  void to_broker(int domain, Endpoint worker, ToBroker message);
  void send_buffer(dsm::Peer to);
  void to_local_worker(Endpoint worker, const ToWorker& message);
  void deliver_outcome(std::span<const Endpoint> workers, const std::shared_ptr<const base::Buffer>& head,
                       const std::shared_ptr<const Outcome>& tail);
  void start_feed(Endpoint first_worker, Feed);
  void feed(Endpoint first_worker);
  void carry_out(Endpoint worker, const Verdict& verdict);
  void settle(Endpoint worker, std::uint64_t joins, std::uint64_t bytes);
  Time check_timers();
  bool is_guest(Endpoint worker) const { return host_.job().is_guest(static_cast<int>(worker)); }
  std::uint64_t running(Endpoint worker);

  void send(Endpoint worker, ToWorker message) override;
  void finish(std::span<const Endpoint> workers, const std::shared_ptr<const Outcome>& outcome) override;
  void expel(Endpoint worker, std::string_view reason) override;
  void note(Event event, const Spec& spec, Interval tasks, Endpoint worker) override;

  dsm::ServiceHost& host_;
  const std::size_t piece_bytes_;
  Broker broker_;
  std::unique_ptr<Gate> gate_;
  std::optional<Agency> agency_;
  bool has_ticked_ = false;
  Time now_{};
  std::unordered_map<Endpoint, Client> clients_;
  std::unordered_map<std::uint64_t, Stage> stages_;
  std::unordered_map<Endpoint, Feed> feeds_;
  std::unordered_map<int, Assembly> from_stations_;
  std::uint64_t last_stage_ = 0;
  std::map<Endpoint, Timer> timers_;
  base::Buffer buffer_;
};

}  // namespace plenum::sched
