#pragma once

#include "base/file.hpp"
#include "farm/input/sweep.hpp"
#include "farm/messages.hpp"

namespace plenum::farm {

/// What is left to do.
struct Agenda {
  std::vector<std::uint32_t> rows;  ///< by task
  std::uint64_t failed_before = 0;  ///< of those that are skipped
};

/// The log of ended commands, in GNU parallel's format. Without a path it keeps nothing.
class JobLog {
 public:
  /// The one of --joblog, or else a hidden one among the results.
  explicit JobLog(const Settings& settings);

  /// Creates the file if need be, and keeps other farms from it. Throws UsageError.
  void lock();
  /// Holds the lock.
  int descriptor() const { return file_.get(); }
  /// Throws UsageError if the file is no log, or on resuming if it is that of other commands.
  Agenda read(const Sweep& sweep);
  /// After lock() and read(): empties the log unless it is to be added to. From here on errors are ResourceErrors.
  void begin();
  void add(std::uint64_t number, const Ending& ending, std::uint64_t output_bytes, std::string command);

 private:
  void write(std::string_view text);

  const Settings& settings_;
  std::filesystem::path path_;
  bool appends_;
  Descriptor file_;
  std::uint64_t kept_bytes_ = 0;
  bool lacks_line_end_ = false;
};

}  // namespace plenum::farm
