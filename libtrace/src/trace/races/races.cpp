#include "trace/races/races.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trace/output/text.hpp"
#include "trace/races/checker.hpp"
#include "trace/races/sequence.hpp"

namespace plenum::trace {
namespace {

constexpr std::size_t most_races = 1000;

void check_is_exact(const Summary& summary) {
  if (summary.run.mode != Mode::exact) {
    throw UsageError(
        fmt::format("the run was traced with trace_mode={}, which lacks the order of its accesses; run it again with "
                    "trace_mode=exact",
                    name_of(summary.run.mode)));
  }
  if (summary.dropped > 0) {
    throw UsageError(fmt::format(
        "{} events were not logged, and each gap would look like a race; free the disk, raise trace_budget, or narrow "
        "trace_objects",
        format_count(summary.dropped)));
  }
  if (std::cmp_less(summary.managers.size(), summary.run.managers))
    throw UsageError(
        "some managers' files are not here, and each gap would look like a race; run plenum-trace gather first");
}

/// The box around some elements that follow each other.
IndexBox box_around(const ObjectInfo& array, const Shadow::Stretch& stretch) {
  IndexBox box =
      box_of(array, stretch.begin * array.element_bytes, (stretch.end - stretch.begin) * array.element_bytes);
  for (std::size_t d = 1; d < box.dimensions; ++d) {
    if (box.end[d - 1] - box.begin[d - 1] > 1) std::tie(box.begin[d], box.end[d]) = std::pair(0, array.shape[d]);
  }
  return box;
}

/// Gathers the cases by array and by the two places.
class RaceList {
 public:
  RaceList(const Summary& summary, SourceLines& lines) : summary_(summary), lines_(lines) {}

  void add(const Ordering& ordering, const Shadow::Stretch& stretch, const Mark& earlier, const Mark& later) {
    const ObjectInfo& array = summary_.objects[stretch.object];
    const auto [known, is_new] =
        by_sites_.try_emplace({stretch.object, earlier.site, earlier.deed, later.site, later.deed}, most_races);
    if (is_new) {
      const auto places = std::minmax(
          {std::pair(lines_.where(earlier.site), earlier.deed), std::pair(lines_.where(later.site), later.deed)});
      const auto [entry, is_first] = by_lines_.try_emplace({array.path, places}, races_.size());
      known->second = entry->second;
      if (is_first && races_.size() < most_races) {
        races_.push_back(
            {stretch.object, box_around(array, stretch), side_of(ordering, earlier), side_of(ordering, later)});
        first_cases_.emplace_back(earlier, later);
      }
    }
    if (known->second >= races_.size()) return;
    Race& race = races_[known->second];
    race.count += stretch.end - stretch.begin;
    if (race.object != stretch.object || first_cases_[known->second] != std::pair(earlier, later)) return;
    const IndexBox more = box_around(array, stretch);
    for (std::size_t d = 0; d < more.dimensions; ++d) {
      race.indices.begin[d] = std::min(race.indices.begin[d], more.begin[d]);
      race.indices.end[d] = std::max(race.indices.end[d], more.end[d]);
    }
  }

  bool is_cut() const { return by_lines_.size() > most_races; }
  std::vector<Race> take() { return std::move(races_); }

 private:
  using Place = std::pair<std::string, Deed>;

  Race::Side side_of(const Ordering& ordering, const Mark& mark) const {
    return {ordering.rank_of(mark), ordering.thread_of(mark), mark.task, name_of(mark.deed), lines_.where(mark.site)};
  }

  const Summary& summary_;
  SourceLines& lines_;
  std::vector<Race> races_;
  std::vector<std::pair<Mark, Mark>> first_cases_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, Deed, std::uint32_t, Deed>, std::size_t> by_sites_;
  std::map<std::pair<std::string, std::pair<Place, Place>>, std::size_t> by_lines_;
};

void note_blind_spots(const Summary& summary, const Checker& checker, SourceLines& lines, RaceCheck& check) {
  const auto has = [&](Kind kind) { return std::ranges::count(summary.totals, kind, &Total::kind) > 0; };
  if (const std::vector<int> ranks = checker.ordering().ranks_taken_whole(); !ranks.empty()) {
    const auto lost = std::ranges::find(summary.totals, Kind::thread_order_lost, &Total::kind);
    check.notes.push_back(fmt::format(
        "Races between the threads of one rank were not looked for, on rank{} {}: {}.", ranks.size() > 1 ? "s" : "",
        format_runs(ranks),
        lost == summary.totals.end()
            ? "start the job with plenum-run --trace DIR and trace_mode=exact in PLENUM_OPTIONS"
            : fmt::format("the program calls {}, as one does that orders threads unseen, by std::barrier, a latch, a "
                          "future or OpenMP's tasks",
                          summary.objects[lost->object].path)));
  } else if (checker.has_view_stores() && RankSlots(summary).threaded() > 0) {
    check.notes.emplace_back("If threads share a view, races between them through that view cannot be seen.");
  }
  if (!check.races.empty() && has(Kind::fence) && !has(Kind::mpi_call)) {
    check.notes.emplace_back(
        "The trace has none of the program's MPI calls. If they order its release() and acquire(), start it with "
        "plenum-run --trace DIR.");
  }
  if (!checker.unseen_loads().empty()) {
    const std::vector<std::string> places = lines.weightiest(checker.unseen_loads());
    check.notes.push_back(fmt::format(
        "Loads were not checked through read views that were copies and stayed open across a synchronisation{}{}.",
        places.empty() ? "" : ", at ", fmt::join(places, ", ")));
  }
  const RankSlots slots(summary);
  for (std::size_t slot = slots.servers(); slot < slots.size(); ++slot) {
    if (slots.domain(slot) >= 0) continue;
    check.notes.emplace_back("The tasks of late workers were not checked; to cover them, run the job without any.");
    break;
  }
  if (std::ranges::count(summary.objects, HomePolicy::window, &ObjectInfo::home) > 0)
    check.notes.emplace_back("ARMCI's memory was not checked, since a program also reaches it by pointers.");
}

}  // namespace

RaceCheck find_races(Trace& trace, const Scan& filters) {
  // Each manager's log ends at a time of its own, and near there one may lack a release that another's rows follow.
  constexpr std::int64_t ragged_end_ns = 200'000'000;
  const Summary& summary = trace.summary();
  check_is_exact(summary);
  const Selection selection(summary, filters);
  SourceLines lines(summary);
  RaceList list(summary, lines);
  const Ordering* ordering = nullptr;
  Checker checker(summary, [&](const Shadow::Stretch& stretch, const Mark& earlier, const Mark& later) {
    if (selection.has_rank(ordering->rank_of(earlier)) || selection.has_rank(ordering->rank_of(later)))
      list.add(*ordering, stretch, earlier, later);
  });
  ordering = &checker.ordering();

  Scan scan = selection.unfiltered(Checker::kinds, column::all & ~(column::duration_ns | column::reach));
  const auto is_open_server = [](const RankInfo& rank) { return is_server(rank.rank) && !rank.closed; };
  const bool is_ragged = std::ranges::any_of(summary.ranks, is_open_server);
  if (is_ragged) scan.to_ns = summary.end_ns - ragged_end_ns;
  scan_in_order(trace, scan, [&](const Event& event) {
    if (event.object == no_object || event.kind == Kind::atomic || selection.has_object(event.object))
      checker.add(event);
  });
  checker.finish();

  RaceCheck check{list.take(), checker.accesses(), coverage_notes(summary)};
  std::erase_if(check.races, [&](const Race& race) { return !selection.has_object(race.object); });
  if (is_ragged) check.notes.emplace_back("The job has not ended normally, so its last 200 ms were not checked.");
  if (list.is_cut()) check.notes.push_back(fmt::format("These are the first {} races.", format_count(most_races)));
  note_blind_spots(summary, checker, lines, check);
  std::set<std::string> shown;
  for (const Race& race : check.races) shown.insert({race.first.where, race.second.where});
  for (std::string& note : lines.notes(shown)) check.notes.push_back(std::move(note));
  return check;
}

}  // namespace plenum::trace
