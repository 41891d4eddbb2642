#pragma once

#include "sched/link/frames.hpp"
#include "trace/manage/outpost.hpp"

#include <mutex>
#include <thread>

namespace plenum::sched {

/// Sends a late worker's events to its job's trace.
class Reporter {
 public:
  /// `delay` gives the time that a frame takes to get there.
  Reporter(trace::Recorder&, const Welcome&, std::function<void(Frame)> send, std::function<Time()> delay);

  /// Sends what has been recorded. A thread does so too, or a long task would fill the recorder.
  void flush();

 private:
  trace::Outpost outpost_;
  std::function<void(Frame)> send_;
  std::function<Time()> delay_;
  std::mutex mutex_;
  std::jthread thread_;
};

}  // namespace plenum::sched
