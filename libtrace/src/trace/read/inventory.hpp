#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "trace/model/summary.hpp"
#include "trace/store/packing.hpp"

namespace plenum::trace {

/// A readable segment.
struct SegmentFile {
  std::filesystem::path path;
  std::uint64_t rows = 0;              // when it was opened
  std::vector<std::uint32_t> objects;  // from its numbers to the summary's
  std::vector<PageTimes> pages;        // none for a journal
};

/// What some managers' folders hold.
struct Inventory {
  Summary summary;                                 // not yet concluded, so that it can be merged with other nodes'
  std::vector<std::vector<SegmentFile>> managers;  // each one's segments, in order
};

/// Reads every segment's totals. A damaged one becomes a problem; NewerFormat and a mix of runs are thrown.
Inventory take_inventory(const std::vector<std::filesystem::path>& manager_folders);

/// Adds a problem for ranks that lost events and, once the run is over, for those that did not close.
void note_ranks(Summary& summary);

/// Adds the problems that show only in the whole run: missing managers, and ranks that did not close. Throws
/// UsageError, listing the problems, if no manager contributed.
void conclude(Summary& summary);

}  // namespace plenum::trace
