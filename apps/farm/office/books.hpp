#pragma once

#include "farm/office/clerk.hpp"
#include "farm/office/job_log.hpp"
#include "farm/office/printer.hpp"
#include "farm/office/results.hpp"

namespace plenum::farm {

/// Of the commands that are in the log, or would be if there were one.
struct Tally {
  std::uint64_t tasks = 0, succeeded = 0, failed = 0, skipped = 0;
  std::uint64_t failed_before = 0, left_processes = 0;
  Words failures{};  ///< a line for each of the first few
};

/// The farm's files: its input, its log, and the commands' output. A command is logged once all its output is written,
/// so after a crash it may run again, but nothing that the log has is missing.
class Books final : public Records {
 public:
  /// Throws UsageError before it has changed any file's contents.
  Books(Settings settings, Buffer input);

  std::uint64_t tasks() const { return agenda_.rows.size(); }
  const Settings& settings() const { return settings_; }
  const Tally& tally() const { return tally_; }
  Printer& printer() { return printer_; }
  int lock() const { return log_.descriptor(); }

  ToWorker begin(std::uint64_t task) override;
  void add(std::uint64_t task, Bytes out, Bytes err) override;
  void finish(std::uint64_t task, const Ending& ending) override;
  bool has_room() const override { return printer_.has_room(); }

 private:
  Agenda open_log();
  void record(std::uint64_t task, const Ending& ending, std::uint64_t output_bytes);

  Settings settings_;
  Sweep sweep_;
  std::optional<Results> results_;
  JobLog log_;
  Agenda agenda_;
  Printer printer_;
  Tally tally_;
};

}  // namespace plenum::farm
