#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "base/file.hpp"
#include "trace/model/batch.hpp"
#include "trace/model/tally.hpp"
#include "trace/store/layout.hpp"

namespace plenum::trace {

/// Adds batches up into the summary of their segment.
class SegmentTotals {
 public:
  SegmentTotals() = default;
  SegmentTotals(const RunInfo& run, std::int32_t manager, std::uint32_t sequence);

  void add(const Batch& batch);
  /// The segment so far, without its ranks and totals.
  const Segment& outline() const { return segment_; }
  std::size_t total_count() const { return tally_.totals().size(); }
  /// Everything but the rows, as one batch.
  Batch snapshot() const;
  Segment take();

 private:
  Segment segment_;
  Tally tally_;
  std::map<std::int32_t, RankInfo> ranks_;
};

/// Replaces `frame` with the batch as the journal stores it: a length, a checksum and the encoded batch.
void frame_batch(const Batch& batch, Bytes& frame);

/// A segment that is still growing. It is valid after any prefix of any write, so a kill needs no repair.
class JournalWriter {
 public:
  /// Creates the journal with its first batch, or replaces it, in one step.
  JournalWriter(const std::filesystem::path& path, const Segment& segment, const Batch& first);

  /// On ResourceError the journal is as it was.
  void append(ByteView frame);
  std::uint64_t size() const { return size_; }

 private:
  JournalWriter(const std::filesystem::path& path, const Bytes& start);

  File file_;
  std::uint64_t size_;
};

/// Reads a journal's batches in order, up to its end or the first damage.
class JournalReader {
 public:
  /// Throws Corrupt, NewerFormat or ResourceError if not even the header can be used.
  explicit JournalReader(const std::filesystem::path& path);

  /// False when no batch is left.
  bool next(ColumnSet columns, Batch& batch);
  /// Why reading stopped before the end of the file. Empty if it did not.
  const std::string& damage() const { return damage_; }
  /// An empty segment with this journal's identity.
  SegmentTotals start() const { return {header_.summary.run, header_.manager, header_.sequence}; }

 private:
  void read_frame();

  File file_;
  std::uint64_t size_;
  std::uint64_t position_ = 0;
  Bytes payload_;
  Segment header_;
  std::uint64_t version_ = 0;
  std::size_t objects_ = 1;
  std::string damage_;
};

}  // namespace plenum::trace
