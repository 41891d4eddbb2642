// Which of the state that was found a launch starts from.

#include "dsm/store/survey.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace plenum::dsm::store {
namespace {

constexpr std::string_view how_to_restart = "to start afresh in its place, add resume=never";

struct Found {
  int disk;
  const Sighting* file;
};
using Files = std::vector<Found>;

/// A base and the segments after it on one disk, which can restore any cut from `first` to `last`.
struct Chain {
  int disk;
  std::uint64_t first, last;
  std::vector<FileName> files;
};

std::vector<Chain> chains_of(const Files& part) {
  std::vector<Chain> chains;
  for (const auto& [disk, base] : part) {
    if (base->name.kind != FileName::base || base->cuts == 0) continue;
    Chain& chain = chains.emplace_back(Chain{disk, base->name.serial, base->name.serial, {base->name}});
    const auto follows = [&](const Found& found) {
      const FileName& name = found.file->name;
      return found.disk == chain.disk && name.kind == FileName::segment && name.serial == chain.last + 1 &&
             found.file->cuts > 0;
    };
    for (auto next = part.begin(); (next = std::ranges::find_if(part, follows)) != part.end();) {
      chain.files.push_back(next->file->name);
      chain.last = next->file->cuts - 1;
    }
  }
  return chains;
}

bool is_damaged(const Found& found) { return !found.file->damage.empty(); }

class Chooser {
 public:
  Chooser(const std::vector<Survey>& surveys, const Newcomer& newcomer) : newcomer_(newcomer) {
    choice_.launch = {1, newcomer.id};
    choice_.lineage = newcomer.id;
    std::uint64_t ended = 0;
    for (std::size_t domain = 0; domain < surveys.size(); ++domain) {
      readers_[surveys[domain].disk].push_back(static_cast<int>(domain));
      for (const Sighting& file : surveys[domain].files) {
        choice_.launch.number = std::max(choice_.launch.number, file.name.launch.number + 1);
        if (file.name.kind == FileName::ended) ended = std::max(ended, file.name.launch.number);
        files_.push_back({surveys[domain].disk, &file});
      }
    }
    std::erase_if(files_, [&](const Found& found) {
      return found.file->name.launch.number <= ended || found.file->name.is_draft;
    });
    std::ranges::stable_sort(files_, std::greater(), [](const Found& found) { return found.file->name.launch; });
  }

  Choice choose() {
    if (newcomer_.resume == Resume::never) return choice_;
    for (const Found& found : files_) {
      if (!found.file->newer.empty())
        throw UsageError(
            refusal(fmt::format("{} {}; use a later release of Plenum", found.file->name.text(), found.file->newer)));
    }
    const auto is_readable = [](const Found& found) { return found.file->head.parts > 0; };
    if (const auto newest = std::ranges::find_if(files_, is_readable); newest != files_.end()) {
      // A job that failed before it had done anything, as at a bad argument, is in no one's way.
      const auto matters = [&](const Found& found) {
        const Sighting& file = *found.file;
        return is_damaged(found) ||
               (file.head.lineage == newest->file->head.lineage && (file.has_work || file.replaced > 0));
      };
      if (std::ranges::none_of(files_, matters)) return choice_;
      if (newcomer_.resume == Resume::automatic) check(newest->file->head.identity);
      choice_.lineage = newest->file->head.lineage;
    }
    std::map<Launch, Files, std::greater<>> journals;
    std::map<SnapshotId, Files, std::greater<>> snapshots;
    for (const Found& found : files_) {
      const FileName& name = found.file->name;
      if (is_readable(found) && found.file->head.lineage != choice_.lineage) continue;
      (name.kind == FileName::snapshot ? snapshots[{name.launch, name.serial}] : journals[name.launch])
          .push_back(found);
    }
    for (const auto& journal : journals) {
      if (take_journal(journal.second)) break;
    }
    for (const auto& [id, parts] : snapshots) {
      if (choice_.kept.size() < 2) take_snapshot(id, parts);
    }
    judge_gap();
    return choice_;
  }

 private:
  std::string refusal(std::string_view why) const {
    return fmt::format("cannot resume from {}: {}; {}", newcomer_.directory, why, how_to_restart);
  }

  void check(const Identity& old) const {
    const Identity& now = newcomer_.identity;
    std::string difference;
    if (old.program != now.program) {
      difference = fmt::format("of the program '{}', and this is '{}'", old.program, now.program);
    } else if (old.arguments != now.arguments) {
      difference = fmt::format("of a job with the arguments {}, and this one has {}", old.arguments, now.arguments);
    } else if (old.build != now.build) {
      difference = fmt::format("of another build of the program '{}'", old.program);
    } else {
      return;
    }
    throw UsageError(refusal(fmt::format(
        "it holds the state {}; give this job a directory of its own, or add resume=force to use that state",
        difference)));
  }

  void warn_of(const Found& found, std::string_view outcome) {
    choice_.warnings.push_back(fmt::format("{}/{} is damaged ({}); {}", newcomer_.directory, found.file->name.text(),
                                           found.file->damage, outcome));
  }

  static std::uint64_t parts_of(const Files& files) {
    std::uint64_t parts = 0;
    for (const Found& found : files) parts = std::max(parts, found.file->head.parts);
    return parts;
  }

  static std::map<std::uint64_t, Files> by_part(const Files& files) {
    std::map<std::uint64_t, Files> parts;
    for (const Found& found : files) parts[found.file->name.part].push_back(found);
    return parts;
  }

  /// Takes the disk's domains in turn.
  int reader_on(int disk) {
    const std::vector<int>& domains = readers_.at(disk);
    return domains[turns_[disk]++ % domains.size()];
  }

  /// Returns false if the launch may have ended before it had taken over from the one before.
  bool take_journal(const Files& files) {
    // A cut is made only when the one before it is on every disk.
    constexpr std::uint64_t cuts_once_established = 3;
    bool is_established = false;
    std::uint64_t replaced = 0;
    for (const Found& found : files) {
      const Sighting& file = *found.file;
      is_established |= file.cuts >= cuts_once_established || file.name.serial > 1;
      replaced = std::max(replaced, file.replaced);
    }
    const std::uint64_t parts = parts_of(files);
    std::map<std::uint64_t, Files> found = by_part(files);
    std::vector<std::vector<Chain>> chains;
    while (chains.size() < parts) {
      const Files& part = found[chains.size()];
      if (!chains.emplace_back(chains_of(part)).empty()) continue;
      if (is_established && std::ranges::none_of(part, is_damaged)) {
        throw ResourceError(
            refusal(fmt::format("every copy of part {} of its journal is gone, of {} parts; run on a node that has one",
                                chains.size() - 1, parts)));
      }
      if (!is_established) break;
    }
    const bool is_taken = chains.size() == parts && take_cut(chains);
    for (const Found& file : files) {
      if (is_damaged(file)) warn_of(file, is_taken ? "the journal's intact part is used" : "its tasks will run again");
    }
    if (is_taken || is_established) replaced_ = replaced;
    return is_taken || is_established;
  }

  bool take_cut(const std::vector<std::vector<Chain>>& parts) {
    std::set<std::uint64_t, std::greater<>> ends;
    for (const std::vector<Chain>& chains : parts) {
      for (const Chain& chain : chains) ends.insert(chain.last);
    }
    for (const std::uint64_t cut : ends) {
      const auto has_cut = [cut](const Chain& chain) { return chain.first <= cut && cut <= chain.last; };
      if (!std::ranges::all_of(parts, [&](const auto& chains) { return std::ranges::any_of(chains, has_cut); }))
        continue;
      for (const std::vector<Chain>& chains : parts) {
        const Chain* best = nullptr;
        for (const Chain& chain : chains) {
          if (has_cut(chain) && (best == nullptr || turns_[chain.disk] < turns_[best->disk])) best = &chain;
        }
        Source& source = choice_.journal.emplace_back(Source{reader_on(best->disk), best->files});
        std::erase_if(source.files, [cut](const FileName& name) { return name.serial > cut; });
      }
      choice_.cut = cut;
      return true;
    }
    return false;
  }

  void take_snapshot(SnapshotId id, const Files& files) {
    std::map<std::uint64_t, Files> found = by_part(files);
    const std::uint64_t parts = parts_of(files);
    bool is_whole = parts > 0;
    for (std::uint64_t part = 0; is_whole && part < parts; ++part) {
      std::erase_if(found[part], is_damaged);
      is_whole = !found[part].empty();
    }
    if (choice_.kept.empty()) {
      for (const Found& file : files) {
        if (is_damaged(file))
          warn_of(file, is_whole ? "its copy is used" : "the job goes back to before that snapshot");
      }
      has_damaged_snapshot_ |= !is_whole && std::ranges::any_of(files, is_damaged);
      for (std::uint64_t part = 0; is_whole && part < parts; ++part) {
        const Found& best = std::ranges::min(found[part], {}, [&](const Found& copy) { return turns_[copy.disk]; });
        choice_.snapshot.push_back({reader_on(best.disk), {best.file->name}, found[part].size() > 1});
      }
    }
    if (is_whole) choice_.kept.push_back(id);
  }

  void judge_gap() {
    choice_.has_gap = choice_.step() < replaced_;
    if (!choice_.has_gap || (has_damaged_snapshot_ && !choice_.kept.empty())) return;
    if (has_damaged_snapshot_) {
      const Found& file = *std::ranges::find_if(
          files_, [](const Found& found) { return found.file->name.kind == FileName::snapshot && is_damaged(found); });
      throw ResourceError(refusal(fmt::format("{} is damaged ({}), and no other snapshot is whole",
                                              file.file->name.text(), file.file->damage)));
    }
    const std::string loss = fmt::format("every copy of a part of the snapshot of step {} is gone", replaced_);
    if (choice_.kept.empty()) throw ResourceError(refusal(loss + "; run on a node that has one"));
    choice_.warnings.push_back(
        fmt::format("in {}, {}; the job goes back to the one before", newcomer_.directory, loss));
  }

  const Newcomer& newcomer_;
  Files files_;  // newest launch first
  std::map<int, std::vector<int>> readers_;
  std::map<int, std::size_t> turns_;
  std::uint64_t replaced_ = 0;
  bool has_damaged_snapshot_ = false;
  Choice choice_;
};

}  // namespace

Choice choose(const std::vector<Survey>& surveys, const Newcomer& newcomer) {
  return Chooser(surveys, newcomer).choose();
}

}  // namespace plenum::dsm::store
