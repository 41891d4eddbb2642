#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "trace/model/catalog.hpp"
#include "trace/model/event.hpp"

namespace plenum::trace {

/// Writes a trace from given events, through the same store as a job's managers. For tests and benchmarks.
class TraceWriter {
 public:
  /// Starts a new run in `directory`. Each rank's events go to the manager that its entry names. The run's name, start
  /// and number of managers are filled in.
  TraceWriter(const std::filesystem::path& directory, std::vector<RankInfo> ranks, RunInfo run = {});
  /// Without finish(), leaves what a killed job would.
  ~TraceWriter();

  /// The value for Event::object.
  std::uint32_t define(const ObjectInfo& object);
  /// A rank's events must come in order of time.
  void add(const Event& event);
  /// Closes every rank and seals the files.
  void finish();

  const std::filesystem::path& run_folder() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace plenum::trace
