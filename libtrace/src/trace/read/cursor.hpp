#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trace/read/inventory.hpp"
#include "trace/read/trace.hpp"
#include "trace/store/journal.hpp"
#include "trace/store/sealed_file.hpp"

namespace plenum::trace {

/// What the cursors of one scan share, so that memory does not grow with the number of managers.
struct ScanSpace {
  Unpacker unpacker;
  Batch batch;  // its rows are the table last read
  std::uint64_t rows_passed = 0;
  std::vector<std::string> problems;
};

/// Walks through one manager's rows.
class Cursor {
 public:
  Cursor(const std::vector<SegmentFile>& files, const Scan& scan) : files_(&files), scan_(&scan) {}

  /// Reads the next table that may hold rows of the scan's time range, with objects in the summary's numbering.
  /// False at the end. A file that turns out to be damaged is noted and skipped.
  bool next(ColumnSet columns, ScanSpace& space);
  /// Roughly the time that the cursor has reached.
  std::int64_t time_ns() const { return time_ns_; }
  /// Closes the file until it is needed again.
  void rest();

 private:
  bool read(const SegmentFile& file, ColumnSet columns, ScanSpace& space);
  bool read_page(const SegmentFile& file, const std::filesystem::path& path, ColumnSet columns, ScanSpace& space);

  const std::vector<SegmentFile>* files_;
  const Scan* scan_;
  std::size_t file_ = 0;
  std::uint64_t row_ = 0;  // within the file
  std::int64_t time_ns_ = 0;
  std::optional<JournalReader> journal_;
  std::unique_ptr<SealedRows> sealed_;
};

}  // namespace plenum::trace
