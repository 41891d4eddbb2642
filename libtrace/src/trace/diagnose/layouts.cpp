// Arrays whose homes do not follow the way that the ranks divide them.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "trace/diagnose/detectors.hpp"
#include "trace/diagnose/homes.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

/// A box that a rank comes back to, with sums that are scaled up to the whole run.
struct Habit {
  std::uint32_t slot = 0, site = no_object;
  IndexBox box{};
  bool writes = false;
  std::uint64_t seen = 0;
  double calls = 0, waited = 0;
};

std::vector<Habit> habits_in(const ObjectInfo& array, std::span<const Excerpt> excerpts) {
  constexpr std::size_t most_habits = 200'000;
  constexpr std::uint64_t least_seen = 3, most_samples = 4;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint64_t, std::uint64_t, bool>, Habit> habits;
  for (const Excerpt& excerpt : excerpts) {
    for (const Touch& touch : excerpt.touches) {
      const bool has_box = !contains(kinds_of(Kind::gather, Kind::scatter, Kind::atomic, Kind::accumulate), touch.kind);
      if (!has_box || touch.task != no_task || touch.span == 0) continue;
      const std::uint64_t samples = touch.stride == 0 ? 1 : std::min<std::uint64_t>(touch.count, most_samples);
      const double weight = excerpt.scale() / static_cast<double>(samples);
      for (std::uint64_t i = 0; i < samples; ++i) {
        const std::uint64_t offset = touch.offset + (i == 0 ? 0 : i * (touch.count - 1) / (samples - 1) * touch.stride);
        const std::tuple key(touch.slot, touch.site, offset, touch.span, is_write(touch.kind));
        if (habits.size() == most_habits && !habits.contains(key)) continue;
        Habit& habit = habits[key];
        if (habit.seen++ == 0)
          habit = {touch.slot, touch.site, box_of(array, offset, touch.span), is_write(touch.kind), 1};
        habit.calls += weight * touch.count;
        habit.waited += weight * to_seconds(touch.duration_ns);
      }
    }
  }
  std::vector<Habit> steady;
  for (const auto& [key, habit] : habits) {
    if (habit.seen >= least_seen) steady.push_back(habit);
  }
  return steady;
}

/// Whether a box lies within a few elements of another, which may be on the far side of a periodic array.
bool is_halo(const IndexBox& box, const IndexBox& own, const ObjectInfo& array) {
  constexpr std::uint64_t widest = 4;
  for (std::size_t d = 0; d < box.dimensions; ++d) {
    const bool is_near = box.begin[d] + widest >= own.begin[d] && box.end[d] <= own.end[d] + widest;
    const bool wraps = (own.begin[d] <= widest && box.begin[d] + widest >= array.shape[d]) ||
                       (own.end[d] + widest >= array.shape[d] && box.end[d] <= widest);
    if (!is_near && !wraps) return false;
  }
  return true;
}

class LayoutExaminer {
 public:
  LayoutExaminer(const RunFacts& facts, std::uint32_t object, const Homes& homes, std::span<const Excerpt> excerpts)
      : facts_(facts),
        object_(object),
        array_(facts.summary().objects[object]),
        members_(facts.members(array_)),
        homes_(homes),
        habits_(habits_in(array_, excerpts)) {
    for (const Habit& habit : habits_) {
      if (habit.writes) written_[facts.slots().rank(habit.slot)].include({.box = habit.box, .residues = 1});
    }
  }

  std::optional<Finding> examine() const {
    std::vector<std::int32_t> owners;
    const std::optional<ShareGrid> worked = grid_of_writes(owners);
    if (!worked) return std::nullopt;
    if (worked == homes_.grid() && owners == members_) return too_much_surface(*worked);
    // The faults of blocks have findings of their own.
    if (!homes_.grid() && *worked == ShareGrid::even(array_, {members_.size()})) return std::nullopt;
    return misplaced(*worked, owners);
  }

 private:
  /// The grid that the ranks' usual writes form, if they do, with the rank that has each share.
  std::optional<ShareGrid> grid_of_writes(std::vector<std::int32_t>& owners) const {
    if (written_.size() != members_.size()) return std::nullopt;
    std::vector<ShareGrid::Edges> edges;
    for (std::size_t d = 0; d < array_.shape.size(); ++d) {
      std::set<std::uint64_t> begins;
      for (const auto& [rank, part] : written_) begins.insert(part.box.begin[d]);
      edges.emplace_back(begins.begin(), begins.end()).front() = 0;
      edges.back().push_back(array_.shape[d]);
    }
    const ShareGrid grid(std::move(edges), array_.reversed);
    if (grid.size() != members_.size()) return std::nullopt;
    owners.assign(members_.size(), no_peer);
    for (const auto& [rank, part] : written_) {
      const IndexBox share = grid.box_of(grid.member_at(part.box));
      if (std::exchange(owners[grid.member_at(part.box)], rank) != no_peer) return std::nullopt;
      if (!std::ranges::equal(part.box.end, share.end, std::less_equal())) return std::nullopt;
    }
    return grid;
  }

  double foreign(const Homes& homes, const Habit& habit) const {
    return habit.calls * homes.foreign_bytes(habit.box, facts_.party(habit.slot));
  }

  /// Prices the finding, if each habit's bytes between domains fall to what `then` says, and all of them by so much.
  template <class Then>
  std::optional<Finding> if_it_pays(const ShareGrid& grid, double most_left, double trips_per_call, Then then) const {
    Finding finding{.fault = Fault::bad_layout, .object = object_, .cuts = grid.cuts()};
    CostBySlot costs;
    double before = 0, after = 0;
    for (const Habit& habit : habits_) {
      const double now = foreign(homes_, habit), left = then(habit, now);
      before += now;
      after += left;
      const double measured = now > left ? habit.waited * (1 - left / now) : 0;
      const double modelled = (now - left) / facts_.network().bytes_per_second -
                              (now > 0 ? habit.calls * trips_per_call * facts_.network().round_trip_seconds : 0);
      costs[habit.slot] += {measured, measured > 0 ? std::max(modelled - measured, 0.0) : modelled};
      finding.sites[habit.site] += now - left;
    }
    for (const auto& [slot, cost] : costs) finding.ranks.push_back(facts_.slots().rank(slot));
    if (after > most_left * before || !facts_.price(finding, costs)) return std::nullopt;
    finding.evidence.push_back(
        fmt::format("Their accesses reach {} in other domains. With shares of {} it would be {}.", format_bytes(before),
                    describe(grid), format_bytes(after)));
    return finding;
  }

  std::optional<Finding> misplaced(const ShareGrid& worked, const std::vector<std::int32_t>& owners) const {
    const Homes better(facts_, array_, worked, owners);
    std::optional<Finding> finding =
        if_it_pays(worked, 2.0 / 3, 0, [&](const Habit& habit, double) { return foreign(better, habit); });
    if (!finding) return finding;
    finding->summary = fmt::format("the ranks work on parts of {} that are at home elsewhere", quoted_path(array_));
    const auto& [rank, part] = *written_.rbegin();
    std::string own = fmt::format("Rank {} writes {}", rank, format_indices(array_, part.box));
    if (const auto member = std::ranges::find(members_, rank); homes_.grid() && member != members_.end())
      own += ", but its share is " + format_indices(array_, homes_.grid()->box_of(member - members_.begin()));
    finding->evidence.insert(finding->evidence.begin(), own + '.');
    finding->advice = advice_for(worked);
    return finding;
  }

  /// The bytes of one layer around each share that are at home elsewhere, and the number of such faces.
  std::pair<double, double> surface_of(const ShareGrid& grid, bool is_periodic) const {
    const Homes homes(facts_, array_, grid, members_);
    double bytes = 0, faces = 0;
    for (std::size_t member = 0; member < members_.size(); ++member) {
      const IndexBox own = grid.box_of(member);
      for (std::size_t side = 0; side < 2 * own.dimensions && volume_of(own) > 0; ++side) {
        const std::size_t d = side / 2;
        const std::uint64_t extent = array_.shape[d], layer = side % 2 == 0 ? own.begin[d] - 1 : own.end[d];
        if (layer >= extent && !is_periodic) continue;
        IndexBox face = own;
        face.end[d] = (face.begin[d] = (layer + extent) % extent) + 1;
        const double more = homes.foreign_bytes(face, facts_.party(facts_.slots().of(members_[member])));
        bytes += more;
        faces += more > 0 ? 1 : 0;
      }
    }
    return {bytes, faces};
  }

  std::optional<Finding> too_much_surface(const ShareGrid& present) const {
    double halos = 0, all = 0;
    bool is_periodic = false;
    for (const Habit& habit : habits_) {
      const double bytes = foreign(homes_, habit);
      const auto part = written_.find(facts_.slots().rank(habit.slot));
      if (part == written_.end()) continue;
      const IndexBox& own = part->second.box;
      all += bytes;
      if (bytes == 0 || habit.writes || !is_halo(habit.box, own, array_)) continue;
      halos += bytes;
      for (std::size_t d = 0; d < own.dimensions; ++d)
        is_periodic = is_periodic || habit.box.begin[d] > own.end[d] + 4 || habit.box.end[d] + 4 < own.begin[d];
    }
    if (halos == 0 || halos < 0.9 * all) return std::nullopt;
    const ShareGrid tiles = ShareGrid::tiled(array_, members_.size());
    const auto [bytes, faces] = surface_of(present, is_periodic);
    const auto [tiled_bytes, tiled_faces] = surface_of(tiles, is_periodic);
    if (bytes == 0) return std::nullopt;
    std::optional<Finding> finding =
        if_it_pays(tiles, 0.5, std::max(tiled_faces / faces - 1, 0.0),
                   [ratio = tiled_bytes / bytes](const Habit&, double now) { return now * ratio; });
    if (!finding) return finding;
    finding->summary = fmt::format("the shares of {} have far more surface than they need", quoted_path(array_));
    finding->evidence.insert(finding->evidence.begin(),
                             fmt::format("The ranks read halos around shares of {}.", describe(present)));
    finding->advice = advice_for(tiles);
    return finding;
  }

  /// Such as "48 x 48 x 96".
  std::string describe(const ShareGrid& grid) const {
    const IndexBox box = grid.box_of(0);
    std::vector<std::uint64_t> extents(box.end.begin(), box.end.begin() + box.dimensions);
    if (array_.reversed) std::ranges::reverse(extents);
    return fmt::format("{}", fmt::join(extents, " x "));
  }

  std::string advice_for(const ShareGrid& grid) const {
    const std::vector<ShareGrid::Edges> cuts = grid.cuts();
    std::vector<std::string> lists;
    for (std::size_t d = 0; d < cuts.size(); ++d) {
      const std::string edges = shortened(fmt::format("{}", fmt::join(cuts[d], ", ")), 100);
      if (!array_.reversed) lists.push_back('{' + edges + '}');
      if (array_.reversed && !edges.empty()) lists.push_back(fmt::format("cuts{}=[{}]", d + 1, edges));
    }
    const bool is_tiled = grid == ShareGrid::tiled(array_, members_.size());
    const std::string layout =
        array_.reversed
            ? (is_tiled ? "home=PLENUM_HOME_TILED" : fmt::format("{}", fmt::join(lists, ", ")))
            : fmt::format("Layout<{}>{{{}}}", cuts.size(),
                          is_tiled ? ".home = Home::tiled" : fmt::format(".cuts = {{{{{}}}}}", fmt::join(lists, ", ")));
    return fmt::format("Create {} with `{}`, and let each rank work on its `local_box()`.", quoted_path(array_),
                       layout);
  }

  const RunFacts& facts_;
  std::uint32_t object_;
  const ObjectInfo& array_;
  const std::vector<std::int32_t>& members_;
  const Homes& homes_;
  std::vector<Habit> habits_;
  std::map<std::int32_t, Footprint> written_;  // by rank
};

}  // namespace

bool examine_layout(const RunFacts& facts, std::uint32_t object, std::span<const Excerpt> excerpts,
                    std::vector<Finding>& findings) {
  const ObjectInfo& array = facts.summary().objects[object];
  if (excerpts.empty() || array.home == HomePolicy::window) return false;
  const Homes homes(facts, array);
  if (!homes.known()) return false;
  examine_tasks(facts, object, homes, excerpts, findings);
  std::optional<Finding> finding = LayoutExaminer(facts, object, homes, excerpts).examine();
  if (finding) findings.push_back(std::move(*finding));
  return finding.has_value();
}

}  // namespace plenum::trace
