#pragma once

#include "dsm/memory/shared_segment.hpp"
#include "dsm/protocol/cells.hpp"
#include "dsm/runtime/byte_ring.hpp"
#include "dsm/runtime/doorbell.hpp"
#include "dsm/service/service.hpp"

#include <span>

namespace plenum::dsm {

/// Counts up while a process runs.
struct alignas(64) Heartbeat {
  std::atomic<std::uint64_t> count;
  std::atomic<std::uint64_t> missed;  ///< the beat whose absence was last reported
  std::atomic<bool> ended;            ///< on purpose
};

/// All that one compute rank shares with its server.
struct Desk {
  Doorbell bell;
  Heartbeat heartbeat;
  Scratch scratch;
  ByteRing to_server, to_rank;
};

/// The beginning of a domain's segment, as one process maps it. The heap follows it.
class Control {
 public:
  Control(std::shared_ptr<SharedSegment> segment, int ranks)
      : segment_(std::move(segment)), ranks_(ranks), memory_(segment_->map(0, bytes(ranks))) {}

  static std::uint64_t bytes(int ranks) { return round_up(sizeof(Head) + ranks * sizeof(Desk), std::size_t{64} << 10); }

  SharedSegment& segment() const { return *segment_; }
  Board& board() const { return head().board; }
  Doorbell& server_bell() const { return head().server_bell; }
  Heartbeat& server_heartbeat() const { return head().server_heartbeat; }
  /// By local number.
  std::span<Desk> desks() const { return {reinterpret_cast<Desk*>(&head() + 1), static_cast<std::size_t>(ranks_)}; }
  /// The number that the server marks in the segment. Ranks mark their local numbers.
  int server_mark() const { return ranks_; }

  void wake_ranks() const {
    for (Desk& desk : desks()) desk.bell.ring();
  }

 private:
  struct Head {
    Board board;
    Doorbell server_bell;
    Heartbeat server_heartbeat;
  };
  Head& head() const { return *reinterpret_cast<Head*>(memory_.get()); }

  std::shared_ptr<SharedSegment> segment_;
  int ranks_;
  std::shared_ptr<std::byte> memory_;
};

}  // namespace plenum::dsm
