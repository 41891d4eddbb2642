#pragma once

// A message travels as its position in ToBroker or ToWorker, and then its fields. A Report's array writes follow it,
// and so do an Outcome's values. A long one goes in pieces, so that no queue on its way holds it whole.

#include "dsm/base/buffer.hpp"
#include "sched/protocol/messages.hpp"

#include <optional>

namespace plenum::sched {

void write(dsm::Buffer& out, const ToBroker& message);
void write(dsm::Buffer& out, const ToWorker& message);
/// Like writing it as a ToWorker, without the copy. The caller adds the values.
void write_outcome(dsm::Buffer& out, const Outcome& outcome);

/// These take a message from the front of `in`.
ToBroker read_to_broker(dsm::Bytes& in);
ToWorker read_to_worker(dsm::Bytes& in);

inline constexpr std::size_t usual_piece_bytes = std::size_t{120} << 10;

/// Appends a piece of a message of `total` bytes.
void write_piece(dsm::Buffer& out, std::uint64_t total, dsm::Bytes piece);
bool is_piece(dsm::Bytes message);
/// Sends `message` and then `tail` as one. If they take several pieces, it wipes them out as it goes.
void send_in_pieces(dsm::Buffer& message, dsm::Bytes tail, std::size_t piece_bytes,
                    detail::FunctionRef<void(dsm::Bytes)> send);

/// Puts one sender's pieces together.
class Assembly {
 public:
  /// Returns the message with its last piece.
  std::optional<dsm::Buffer> add(dsm::Bytes piece);

 private:
  dsm::Buffer message_;
};

}  // namespace plenum::sched
