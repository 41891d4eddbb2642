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
  std::size_t objects_of(std::int32_t source) { return sources_[source].in_catalog.size(); }

  /// The totals so far. Those of long-gone objects are joined by type, and only the files tell them apart.
  Summary summary() const;
  void finish() { log_.finish(); }

 private:
  static constexpr std::size_t most_gone_objects = 4096;

  struct Source {
    ObjectNumbers numbers;
    std::vector<std::uint32_t> in_catalog{no_object};  // by its own number
  };

  void shed_gone_objects();
  std::uint32_t number_in_segment(std::uint32_t object, std::vector<ObjectInfo>& added);

  DiskLog log_;
  Summary summary_;  // without objects, ranks and totals
  Catalog catalog_;
  Tally tally_;
  std::map<std::int32_t, RankInfo> ranks_;
  std::map<std::int32_t, Source> sources_;
  std::size_t shed_at_ = most_gone_objects;  // the catalog's size
  std::vector<std::uint32_t> in_segment_;    // from the catalog's to the segment's, or 0
};

}  // namespace plenum::trace
