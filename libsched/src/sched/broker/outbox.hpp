#pragma once

#include "sched/protocol/wire.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace plenum::sched {

enum class Event : std::uint8_t { committed, superseded, failed, lost, worker_joined };

/// Takes the broker's output. No call may call the broker back.
class Outbox {
 public:
  virtual void send(Endpoint worker, ToWorker message) = 0;
  /// One outcome for many workers.
  virtual void finish(std::span<const Endpoint> workers, const std::shared_ptr<const Outcome>& outcome) = 0;
  virtual void expel(Endpoint worker, std::string_view reason) = 0;
  /// For traces.
  virtual void note(Event, const Spec&, Interval /*tasks*/, Endpoint /*worker*/) {}

 protected:
  ~Outbox() = default;
};

/// The broker's bounds on memory.
struct Limits {
  /// Of a group's outcomes that some member has yet to fetch. Past it, new runs wait.
  std::uint64_t kept_bytes = std::uint64_t{256} << 20;
  /// How long they wait for a straggler that fetches nothing before it is expelled.
  Time patience = never;
  /// Of a reduce's subtrees, before a worker is asked to combine them.
  std::uint64_t subtree_bytes = std::uint64_t{1} << 20;
  /// Of a stream's results that wait for the sink. Past it, workers get no more credit.
  std::uint64_t streamed_bytes = std::uint64_t{32} << 20;
  /// A longer message travels in pieces.
  std::size_t piece_bytes = usual_piece_bytes;
};

}  // namespace plenum::sched
