#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "trace/diagnose/finding.hpp"
#include "trace/views/views.hpp"

namespace plenum::app {

/// "1.5", "1.5 s" or "250ms", in nanoseconds.
std::int64_t parse_time(const std::string& typed);

/// A subcommand that reads a trace's rows, with the options that such commands share.
class AnalysisCommand {
 public:
  /// Does the work, and returns notes for standard error.
  using Work = std::function<std::vector<std::string>(trace::Trace&, const trace::ViewRequest&)>;

  /// `parent` must live until the command has run.
  AnalysisCommand(Command& parent, const std::string& name, const std::string& description, Work work);

  Command& command() { return command_; }
  /// What the command's own options may change before the work starts.
  trace::ViewRequest& request();

  AnalysisCommand& with_csv();
  AnalysisCommand& with_objects_and_ranks();
  AnalysisCommand& with_times();
  AnalysisCommand& with_interval();
  /// `network` must live as long as the work does.
  AnalysisCommand& with_network(trace::Network& network);

  /// The exit status is what the work leaves in `status`, which must live as long as the work does.
  AnalysisCommand& with_status(const int& status);

 private:
  struct State;
  std::shared_ptr<State> state_;
  Command command_;
};

}  // namespace plenum::app
