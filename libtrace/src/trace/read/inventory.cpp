#include "trace/read/inventory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "trace/model/tally.hpp"
#include "trace/output/text.hpp"
#include "trace/read/locate.hpp"
#include "trace/store/journal.hpp"
#include "trace/store/sealed_file.hpp"

namespace plenum::trace {
namespace {

namespace fs = std::filesystem;

class InventoryTaker {
 public:
  void add_folder(const fs::path& folder) {
    const std::vector<std::uint32_t> sequences = list_segments(folder);
    if (sequences.empty()) merger_.note(fmt::format("{} holds no trace file", folder.string()));
    for (const std::uint32_t sequence : sequences) {
      const fs::path sealed = sealed_path(folder, sequence);
      const fs::path journal = journal_path(folder, sequence);
      std::error_code error;
      const bool was_sealed = fs::exists(sealed, error);
      std::string problem = add_file(was_sealed ? sealed : journal);
      // A running manager may have sealed the journal just now, and a killed one may have left both.
      const fs::path& other = was_sealed ? journal : sealed;
      if (!problem.empty() && fs::exists(other, error) && add_file(other).empty() && !was_sealed) problem.clear();
      if (problem.empty()) continue;
      merger_.note(std::move(problem));
      if (const auto manager = manager_number(folder)) managers_[*manager].segments.try_emplace(sequence);
    }
  }

  void add_lone_file(const fs::path& path) {
    if (std::string problem = add_file(path); !problem.empty()) merger_.note(std::move(problem));
  }

  Inventory take() {
    Inventory inventory;
    for (auto& [number, manager] : managers_) {
      if (!manager.found) continue;
      note_gaps(number, manager);
      std::vector<SegmentFile>& files = inventory.managers.emplace_back();
      for (auto& entry : manager.segments) {
        if (entry.second) files.push_back(std::move(*entry.second));
      }
    }
    inventory.summary = merger_.take();
    return inventory;
  }

 private:
  struct Manager {
    fs::path folder;
    std::map<std::uint32_t, std::optional<SegmentFile>> segments;  // no value if it is unreadable
    bool found = false;
    bool ended = false;
  };

  /// Returns why nothing of the file could be used, or nothing.
  std::string add_file(const fs::path& path) {
    SealedOutline outline;
    try {
      outline = path.extension() == ".journal" ? read_journal(path) : read_sealed_outline(path);
    } catch (const NewerFormat&) {
      throw;
    } catch (const Error& error) {
      return fmt::format("{} cannot be read: {}", path.string(), error.what());
    }
    const Segment& segment = outline.segment;
    if (run_.empty()) run_ = segment.summary.run.name;
    if (run_ != segment.summary.run.name) {
      throw UsageError(fmt::format("{} is of run {}, but other files are of run {}: name the folders of one run",
                                   path.string(), segment.summary.run.name, run_));
    }
    Manager& manager = managers_[segment.manager];
    manager.folder = path.parent_path();
    manager.found = true;
    manager.ended = manager.ended || segment.last;
    std::optional<SegmentFile>& file = manager.segments[segment.sequence];
    if (!file) file = SegmentFile{path, segment.summary.rows, merger_.add(segment.summary), std::move(outline.pages)};
    return {};
  }

  static SealedOutline read_journal(const fs::path& path) {
    JournalReader reader(path);
    SegmentTotals totals = reader.start();
    for (Batch batch; reader.next(0, batch);) totals.add(batch);
    SealedOutline outline{totals.take(), {}};
    if (!reader.damage().empty()) {
      outline.segment.summary.problems.push_back(
          fmt::format("{} was read in part: {}", path.string(), reader.damage()));
    }
    return outline;
  }

  void note_gaps(std::int32_t number, const Manager& manager) {
    std::uint64_t expected = 0;
    for (const auto& entry : manager.segments) {
      if (entry.first > expected) {
        const std::string more =
            entry.first - expected > 1 ? fmt::format(", as are the {} after it", entry.first - expected - 1) : "";
        merger_.note(fmt::format("{} is missing{}",
                                 sealed_path(manager.folder, static_cast<std::uint32_t>(expected)).string(), more));
      }
      expected = std::uint64_t{entry.first} + 1;
    }
    if (!manager.ended && manager.segments.rbegin()->second) {
      merger_.note(fmt::format("{} lacks its last file: manager {} is still running or was killed, or the file is gone",
                               manager.folder.string(), number));
    }
  }

  SummaryMerger merger_;
  std::map<std::int32_t, Manager> managers_;
  std::string run_;
};

void note_missing_managers(Summary& summary) {
  std::int64_t expected = 0;
  const auto note_up_to = [&](std::int64_t present) {
    if (present > expected) {
      const std::string which = present - expected > 1
                                    ? fmt::format("manager-{} to manager-{} are", expected, present - 1)
                                    : fmt::format("manager-{} is", expected);
      summary.problems.push_back(
          fmt::format("{} missing from run {}; if on another node's disk, see plenum-trace gather --help", which,
                      summary.run.name));
    }
    expected = present + 1;
  };
  for (const std::int32_t manager : summary.managers) note_up_to(manager);
  note_up_to(summary.run.managers);
}

}  // namespace

void note_ranks(Summary& summary) {
  std::vector<int> ranks;
  std::vector<int> domains;
  for (const RankInfo& info : summary.ranks) {
    if (info.lost > 0) {
      summary.problems.push_back(
          fmt::format("rank {} lost {} events while its manager was silent", info.rank, info.lost));
    }
    if (info.closed || summary.running) continue;
    if (is_server(info.rank)) {
      domains.insert(domains.begin(), -1 - info.rank);
    } else {
      ranks.push_back(info.rank);
    }
  }
  if (!ranks.empty())
    summary.problems.push_back(fmt::format("ranks that did not close normally: {}", format_runs(ranks)));
  if (!domains.empty())
    summary.problems.push_back(fmt::format("domains whose server did not close normally: {}", format_runs(domains)));
}

Inventory take_inventory(const std::vector<fs::path>& manager_folders) {
  InventoryTaker taker;
  for (const fs::path& path : manager_folders) {
    std::error_code error;
    if (fs::is_directory(path, error)) {
      taker.add_folder(path);
    } else {
      taker.add_lone_file(path);
    }
  }
  return taker.take();
}

void conclude(Summary& summary) {
  if (summary.managers.empty()) {
    const std::size_t others = std::max<std::size_t>(summary.problems.size(), 1) - 1;
    throw UsageError(fmt::format("there is no trace to read: {}{}",
                                 summary.problems.empty() ? "no manager's folder was found" : summary.problems.front(),
                                 others > 0 ? fmt::format(" (and {} more like it)", others) : ""));
  }
  note_missing_managers(summary);
  note_ranks(summary);
}

}  // namespace plenum::trace
