#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <thread>

#include "trace/manage/collector.hpp"
#include "trace/manage/running_post.hpp"
#include "trace/query/connection.hpp"
#include "trace/query/exchange.hpp"
#include "trace/store/store.hpp"

namespace plenum::trace {

/// A thread that drains one set of rings and answers queries. As a manager it stores what it and its relays collect;
/// as a relay, on a node without a manager, it sends that on. It reaches other posts through a server that connects
/// to it as its link, and so never calls MPI.
class Post final : public RunningPost, Exchange::Host {
 public:
  Post(const RingMemory& memory, const std::vector<RankInfo>& producers, const Settings& settings,
       Supervision supervision, std::int32_t number, std::function<void(const std::string&)> warn);
  ~Post() override;

  void finish() override;

 private:
  using Clock = std::chrono::steady_clock;

  void run();
  void serve();
  bool is_done(Clock::time_point now);
  bool pass_on_batch(Collector::Rings which);
  void attend_clients();
  void attend_link();
  void say_farewell();
  Clock::time_point sample_if_due(Clock::time_point now);

  void send(Message message) override;
  void reply(std::uint64_t client, const Summary& summary) override;
  void flush() override;
  Summary totals() override { return store_->summary(); }

  RingSet& rings_;
  Supervision supervision_;
  std::int32_t number_;
  std::function<void(const std::string&)> warn_;
  Collector collector_;
  Exchange exchange_;
  Batch batch_;
  std::optional<Store> store_;  // a manager's
  int credit_ = 8;              // a relay's: batches that it may send before the manager has stored them

  std::optional<Listener> listener_;
  std::map<std::uint64_t, Connection> clients_;
  std::uint64_t next_client_ = 0;
  std::optional<Connection> link_;
  std::vector<Message> awaiting_link_;

  Clock::time_point next_sample_ = Clock::time_point::max();
  std::minstd_rand jitter_;
  std::size_t servers_ = 0;
  Clock::time_point give_up_at_ = Clock::time_point::max();  // on the servers and relays that have not ended
  std::atomic<bool> stop_{false};
  bool failed_ = false;
  std::thread thread_;
};

}  // namespace plenum::trace
