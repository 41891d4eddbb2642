#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "plenum/trace.hpp"
#include "trace/output/sink.hpp"
#include "trace/query/query.hpp"

namespace plenum::app {

/// The arguments that `summary` and `watch` share.
struct SummaryArguments {
  std::vector<std::string> folders;
  std::vector<std::string> objects;
  std::string ranks;

  void declare(Command& command);
  std::vector<std::filesystem::path> paths() const { return {folders.begin(), folders.end()}; }
  trace::Query query() const;
};

void write_summary_json(const TraceSummary& summary, const trace::Sink& sink);
void write_summary_text(const TraceSummary& summary, const trace::Sink& sink);
/// The objects alone.
void write_summary_csv(const TraceSummary& summary, const trace::Sink& sink);

}  // namespace plenum::app
