#pragma once

// What a launch makes of the files that it finds. Every domain's server surveys its disk, and all then choose alike.

#include "dsm/common/saving.hpp"
#include "dsm/store/frames.hpp"
#include "dsm/store/names.hpp"

namespace plenum::dsm::store {

struct Sighting {
  FileName name;
  Head head{};             ///< with no parts if it cannot be read
  std::uint64_t cuts = 0;  ///< one more than that of its last intact mark, or 0
  std::uint64_t replaced = 0;
  bool has_work = false;  ///< it has some of a record, or is a snapshot
  std::string damage{}, newer{};

  auto fields() { return std::tie(name, head, cuts, replaced, has_work, damage, newer); }
};

struct Survey {
  int disk = 0;  ///< the lowest of the domains that share it
  std::vector<Sighting> files{};

  auto fields() { return std::tie(disk, files); }
};

/// Reads this domain's share of a disk's files. `sharers` are sorted.
Survey survey(const Disk&, int domain, const std::vector<int>& sharers, Resume);

/// Files, and the domain that is to read them.
struct Source {
  int domain = 0;
  std::vector<FileName> files{};
  bool has_copy = false;  ///< on another disk

  auto fields() { return std::tie(domain, files, has_copy); }
};

/// A launch and a step.
using SnapshotId = std::pair<Launch, std::uint64_t>;

/// What a launch starts from.
struct Choice {
  Launch launch;
  std::uint32_t lineage = 0;
  std::vector<Source> journal{};  ///< by part
  std::uint64_t cut = 0;
  std::vector<Source> snapshot{};  ///< by part
  std::vector<SnapshotId> kept{};  ///< the whole snapshots, newest first
  bool has_gap = false;            ///< the journal follows on from a later snapshot than that
  std::vector<std::string> warnings{};

  std::uint64_t step() const { return kept.empty() ? 0 : kept.front().second; }
  auto fields() { return std::tie(launch, lineage, journal, cut, snapshot, kept, has_gap, warnings); }
};

struct Newcomer {
  Identity identity;
  std::uint32_t id = 0;
  Resume resume = Resume::automatic;
  std::string directory{};  ///< for messages
};

/// Takes each domain's survey. Throws UsageError or ResourceError if the state must not be used.
Choice choose(const std::vector<Survey>&, const Newcomer&);

}  // namespace plenum::dsm::store
