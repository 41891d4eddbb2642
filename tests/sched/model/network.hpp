#pragma once

#include "dsm/service/service.hpp"
#include "sched/server/station.hpp"

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace plenum::sched::model {

using Step = std::function<void()>;

/// Real stations, joined by channels that keep their order but deliver only when the test says so.
class Network {
 public:
  Network(int workers, int domains, const Limits& limits);

  /// Called when a slice's writes become visible.
  std::function<void(base::Bytes)> on_visible;
  std::function<void(int rank)> on_expel;

  std::deque<base::Buffer>& inbox(int rank) { return inboxes_[rank]; }
  dsm::Scratch& scratch(int rank) { return scratch_[rank]; }
  std::atomic<std::uint64_t>& running(int rank) { return scratch_[rank].words[running_word]; }
  void send_from(int rank, base::Bytes message);
  /// Tells the rank's server, after the rank's messages, and through it the others.
  void depart(int rank, dsm::Departure how);

  /// Adds each thing that could happen next.
  void offer(std::vector<Step>& steps);
  /// Lets time pass, and returns when a station next wants that.
  Time pass(Time time);
  Time now() const { return now_; }
  bool empty() const;

 private:
  struct Server final : dsm::ServiceHost {
    Server(Network& network, int number, const Limits& limits)
        : network(network), number(number), station(*this, limits) {}

    const dsm::Job& job() const override { return network.job_; }
    int domain() const override { return number; }
    void send(dsm::Peer to, base::Bytes message) override;
    void apply(base::Buffer writes, std::function<void()> visible) override;
    void expel(int rank, std::string_view) override { network.on_expel(rank); }
    dsm::Scratch& scratch(int rank) override { return network.scratch_[rank]; }
    trace::Recorder* recorder() override { return nullptr; }
    void wake() override {}

    Network& network;
    int number;
    Station station;
  };

  void post(dsm::Peer from, int domain, base::Bytes message);
  std::deque<Step>& channel(dsm::Peer from, int domain) { return channels_[{from.domain, from.rank, domain}]; }

  dsm::Job job_;
  Time now_{};
  std::vector<dsm::Scratch> scratch_;
  std::vector<std::deque<base::Buffer>> inboxes_;
  std::deque<Server> servers_;
  std::map<std::array<int, 3>, std::deque<Step>> channels_;
  int applies_ = 0;
};

}  // namespace plenum::sched::model
