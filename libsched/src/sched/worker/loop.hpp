#pragma once

#include "dsm/port/port.hpp"
#include "sched/worker/worker.hpp"
#include "trace/record/recorder.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

namespace plenum::sched {

using ProgressCallback = std::function<void(std::size_t done, std::size_t total)>;

Workbench workbench_of(dsm::Port& port);

/// Drives a worker with a real port and clock.
class Loop {
 public:
  /// `pool` and `serial` name the run in traces.
  Loop(dsm::Port& port, Worker& worker, trace::Handle pool, std::uint64_t serial)
      : port_(port), worker_(worker), recorder_(port.recorder()), pool_(pool), serial_(serial) {}

  /// Returns once the worker has the outcome. If the callback throws, the rank leaves the run to the others first.
  void run(const ProgressCallback& progress);
  /// Leaves the run, and waits until that has been heard.
  void leave();

 private:
  void work(const ProgressCallback& progress);
  void compute();
  base::Buffer wait();

  dsm::Port& port_;
  Worker& worker_;
  trace::Recorder* recorder_;
  trace::Handle pool_;
  std::uint64_t serial_;
  std::optional<std::uint64_t> traced_chunk_;
  std::optional<base::Buffer> arrived_;
};

}  // namespace plenum::sched
