#pragma once

#include "base/file.hpp"
#include "farm/settings.hpp"

#include <poll.h>

#include <csignal>
#include <span>

namespace plenum::farm {

/// The signals that ask the farm to stop. They are left pending, so that any thread can see that one has come.
class StopSignals {
 public:
  /// Blocks them in this thread and those that it starts, as well as those that a failed write raises.
  StopSignals();

  /// Readable once one has come.
  int descriptor() const { return readable_.get(); }
  /// The one that has come, or 0.
  int received() const;
  /// Waits until a line can be written to the descriptor. Once one has come it soon gives up, and returns false.
  bool await_writable(int file) const;
  /// Ends the process by that signal.
  void give_in() const;

 private:
  sigset_t set_{};
  Descriptor readable_;
};

/// As poll(), until a time that may be Clock::time_point::max().
void poll_until(std::span<pollfd> sources, Clock::time_point deadline);

}  // namespace plenum::farm
