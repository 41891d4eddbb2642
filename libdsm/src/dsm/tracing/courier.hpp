#pragma once

#include "dsm/service/service.hpp"
#include "dsm/tracing/plan.hpp"
#include "trace/query/connection.hpp"
#include "trace/record/ring.hpp"

#include <optional>

namespace plenum::dsm {

/// Tracing's service in a server, when a job has several posts. In a post's gateway it carries messages between the
/// post's socket and the other gateways, and keeps the server up until the post has ended.
class Courier final : public Service {
 public:
  Courier(ServiceHost&, const TracePlan&, trace::RingSet&);

  void on_message(Peer from, Bytes message) override;
  void on_departure(int rank, Departure, const std::string& reason) override;
  Clock::time_point tick(Clock::time_point now) override;
  bool finished() const override { return !post_; }

 private:
  ServiceHost& host_;
  const TracePlan& plan_;
  trace::RingSet& rings_;
  std::optional<trace::Connection> post_;
  int ranks_left_ = 0;
  Clock::time_point next_look_{};
  Clock::time_point last_message_{};
  bool heard_ = false;
};

}  // namespace plenum::dsm
