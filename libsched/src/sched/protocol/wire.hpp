#pragma once

// A message travels as its position in ToBroker or ToWorker, and then its fields. A Report's array writes follow it,
// and so do an Outcome's values. A long one goes in pieces, so that no queue on its way holds it whole.

#include "base/buffer.hpp"
#include "sched/protocol/messages.hpp"

#include <optional>

namespace plenum::sched {

void write(base::Buffer& out, const ToBroker& message);
void write(base::Buffer& out, const ToWorker& message);
/// Like writing it as a ToWorker, without the copy. The caller adds the values.
void write_outcome(base::Buffer& out, const Outcome& outcome);

/// These take a message from the front of `in`. They throw Corrupt.
ToBroker read_to_broker(base::Bytes& in);
ToWorker read_to_worker(base::Bytes& in);

inline constexpr std::size_t usual_piece_bytes = std::size_t{120} << 10;

/// Appends a piece of a message of `total` bytes.
void write_piece(base::Buffer& out, std::uint64_t total, base::Bytes piece);
bool is_piece(base::Bytes message);
/// Sends `message` and then `tail` as one. If they take several pieces, it wipes them out as it goes.
void send_in_pieces(base::Buffer& message, base::Bytes tail, std::size_t piece_bytes,
                    detail::FunctionRef<void(base::Bytes)> send);

/// Puts one sender's pieces together.
class Assembly {
 public:
  /// Returns the message with its last piece. Throws Corrupt.
  std::optional<base::Buffer> add(base::Bytes piece);

 private:
  base::Buffer message_;
  std::uint64_t total_ = 0;
};

}  // namespace plenum::sched
