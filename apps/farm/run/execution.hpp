#pragma once

#include "base/process.hpp"
#include "farm/messages.hpp"
#include "farm/run/channel.hpp"
#include "farm/run/signals.hpp"

#include <array>

namespace plenum::farm {

/// Runs commands inside a keeper. All of the process's descendants belong to the one that is running.
class Runner {
 public:
  explicit Runner(Channel& channel);

  void set_environment(Words environment);
  /// False if a signal has asked the keeper to end.
  bool await_message() const;
  /// Sends the command's output and its ending, and leaves none of its processes. False if the keeper has to end.
  bool run(ToWorker order);

 private:
  class Execution;

  Channel& channel_;
  StopSignals signals_;
  Descriptor children_;  // readable when one has ended
  std::array<Descriptor, 2> trip_wire_;
  Launch launch_;
  std::string host_;
};

}  // namespace plenum::farm
