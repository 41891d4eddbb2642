#pragma once

// A message travels as its position in ToBroker or ToWorker, and then its fields. A Report's array writes follow it.

#include "dsm/base/buffer.hpp"
#include "sched/protocol/messages.hpp"

namespace plenum::sched {

void write(dsm::Buffer& out, const ToBroker& message);
void write(dsm::Buffer& out, const ToWorker& message);
/// Like writing it as a ToWorker, without the copy.
void write_outcome(dsm::Buffer& out, const Outcome& outcome);

/// These take a message from the front of `in`.
ToBroker read_to_broker(dsm::Bytes& in);
ToWorker read_to_worker(dsm::Bytes& in);

}  // namespace plenum::sched
