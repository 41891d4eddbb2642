#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <vector>

#include "trace/model/batch.hpp"
#include "trace/model/tally.hpp"
#include "trace/store/disk_log.hpp"

namespace plenum::trace {

/// All that one manager keeps: the run's totals in memory, and its log on disk.
class Store {
 public:
  /// Throws ResourceError if the folder cannot be written.
  Store(const std::filesystem::path& run_folder, const RunInfo& run, std::int32_t manager,
        const std::vector<RankInfo>& ranks, LogPolicy policy);

  /// Takes the next batch of a source, which may be any number, and renumbers it in passing.
  void add(std::int32_t source, Batch& batch);
  /// How many objects the source has numbered, "no object" included.
  std::size_t objects_of(std::int32_t source) { return source_numbers(source).size(); }

  /// The totals so far.
  Summary summary() const;
  void finish() { log_.finish(); }

 private:
  std::vector<std::uint32_t>& source_numbers(std::int32_t source);
  std::uint32_t number_in_segment(std::uint32_t object, std::vector<ObjectInfo>& added);

  DiskLog log_;
  Summary summary_;  // without objects, ranks and totals
  Catalog catalog_;
  Tally tally_;
  std::map<std::int32_t, RankInfo> ranks_;
  std::map<std::int32_t, std::vector<std::uint32_t>> sources_;  // from a source's numbers to the catalog's
  std::vector<std::uint32_t> in_segment_;                       // from the catalog's to the segment's, or 0
};

}  // namespace plenum::trace
