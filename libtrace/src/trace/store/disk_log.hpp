#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "trace/store/journal.hpp"
#include "trace/store/packing.hpp"

namespace plenum::trace {

struct LogPolicy {
  std::uint64_t budget_bytes = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t segment_rows = std::uint64_t{1} << 21;
  /// If false, HDF5 is called only from finish(), for builds of it that are not thread-safe.
  bool seal_in_background = true;
  /// Told once if logging stops, and once if the totals cannot be saved.
  std::function<void(const std::string&)> warn{};
};

/// One manager's files. It journals each batch at once and seals segments as they fill. When the disk or the budget
/// runs out it drops rows, counts them, and goes on with the totals; only the constructor throws.
class DiskLog {
 public:
  DiskLog(const std::filesystem::path& run_folder, const RunInfo& run, std::int32_t manager,
          const std::vector<RankInfo>& ranks, LogPolicy policy);

  /// Ends the segment if it is full. Then objects are numbered afresh, and the result is true.
  bool rotate_if_due(std::size_t coming_rows);
  /// Ends it now, unless the disk has no room even for its journal.
  void rotate_early();
  /// The objects that the current segment has numbered.
  const std::vector<ObjectInfo>& objects() const { return segment_.outline().summary.objects; }
  /// Takes a batch in the segment's numbering. Rows that are not logged are moved to its `dropped`.
  void append(Batch& batch);
  /// Seals everything, and marks the last file.
  void finish();

  const std::filesystem::path& folder() const { return folder_; }

 private:
  enum class Numbering { afresh, kept };

  std::uint64_t rows() const { return segment_.outline().summary.rows; }
  std::uint64_t journal_room() const;
  bool journal_with_rows(Batch& batch);
  void journal_totals(const Batch& batch);
  void grow_reserve();
  Segment end_segment(Numbering numbering);
  void rotate(Numbering numbering);
  void await_seal();
  void stop_logging(const std::string& reason);

  std::filesystem::path folder_;
  LogPolicy policy_;
  SegmentTotals segment_;
  std::int64_t segment_began_ns_ = 0;
  std::optional<JournalWriter> journal_;  // absent only if logging has stopped and the segment has no rows
  Packer packer_;
  Bytes frame_;
  bool logging_ = true;
  double journal_bytes_per_row_ = 0;
  std::uint64_t rewrite_at_ = 0;  // a journal of totals alone is rewritten at this size
  unsigned batches_until_retry_ = 0;

  std::uint64_t closed_bytes_ = 0;  // in earlier segments
  std::future<std::uint64_t> sealing_;
  std::uint64_t sealing_journal_bytes_ = 0;
  std::vector<std::uint32_t> unsealed_;  // the one being sealed is last

  std::optional<File> reserve_;  // nameless; holds the room for the last file's totals
  std::uint64_t reserve_bytes_ = 0;
  std::uint64_t name_bytes_ = 0;
};

}  // namespace plenum::trace
