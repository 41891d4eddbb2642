#include "model/network.hpp"

#include <algorithm>

namespace plenum::sched::model {

Network::Network(int workers, int domains, const Limits& limits) : scratch_(workers), inboxes_(workers) {
  job_.domains = domains;
  job_.survive = true;
  for (int rank = 0; rank < workers; ++rank) job_.seats.push_back({.domain = rank % domains, .node = rank % domains});
  for (int domain = 0; domain < domains; ++domain) servers_.emplace_back(*this, domain, limits);
}

void Network::post(dsm::Peer from, int domain, base::Bytes message) {
  channel(from, domain).emplace_back([this, from, domain, bytes = Blob(message.begin(), message.end())] {
    servers_[domain].station.on_message(from, bytes);
  });
}

void Network::send_from(int rank, base::Bytes message) { post(job_.peer(rank), job_.peer(rank).domain, message); }

void Network::Server::send(dsm::Peer to, base::Bytes message) {
  if (to.is_server()) return network.post({number}, to.domain, message);
  network.inboxes_[to.rank].emplace_back(message);
}

void Network::Server::apply(base::Buffer writes, std::function<void()> visible) {
  // Each has a channel of its own, so they finish in any order.
  network.channel({-1, network.applies_++}, number)
      .emplace_back([this, bytes = Blob(writes.data(), writes.data() + writes.size()), visible = std::move(visible)] {
        network.on_visible(bytes);
        visible();
      });
}

void Network::depart(int rank, dsm::Departure how) {
  const int home = job_.peer(rank).domain;
  channel(job_.peer(rank), home).emplace_back([this, rank, how, home] {
    servers_[home].station.on_departure(rank, how, {});
    for (int domain = 0; domain < job_.domains; ++domain) {
      if (domain == home) continue;
      channel({home}, domain).emplace_back([this, rank, how, domain] {
        servers_[domain].station.on_departure(rank, how, {});
      });
    }
  });
}

void Network::offer(std::vector<Step>& steps) {
  std::erase_if(channels_, [](const auto& entry) { return entry.second.empty(); });
  for (auto& entry : channels_) {
    steps.emplace_back([queue = &entry.second] {
      const Step step = std::move(queue->front());
      queue->pop_front();
      step();
    });
  }
}

Time Network::pass(Time time) {
  now_ += time;
  Time next = never;
  for (Server& server : servers_) {
    next = std::min(next, server.station.tick(dsm::Clock::time_point(now_)).time_since_epoch());
  }
  return next;
}

bool Network::empty() const {
  return std::ranges::all_of(servers_, [](const Server& server) { return server.station.empty(); });
}

}  // namespace plenum::sched::model
