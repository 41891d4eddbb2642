#pragma once

#include "sched/broker/outbox.hpp"

#include <deque>
#include <optional>

namespace plenum::sched {

/// A stream's results on their way to its sink. Each is kept until it is known to be consumed.
class Outflow {
 public:
  bool empty() const { return batches_.empty(); }
  std::uint64_t bytes() const { return bytes_; }
  void add(Intervals tasks, Blob values);

  const std::optional<Endpoint>& sink() const { return sink_; }
  /// The next one gets all that is kept.
  void set_sink(std::optional<Endpoint>);
  void send(Outbox&);
  void consumed(std::uint64_t results);

 private:
  std::deque<Delivery> batches_;
  std::optional<Endpoint> sink_;
  std::size_t sent_ = 0;
  std::uint64_t bytes_ = 0, sent_bytes_ = 0;
};

}  // namespace plenum::sched
