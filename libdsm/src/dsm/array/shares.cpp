#include "dsm/array/shares.hpp"

#include "base/even_split.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>

namespace plenum::dsm {
namespace {

using detail::ArraySpec;

/// The dimension that the program lists at a position.
std::size_t listed(const ArraySpec& spec, std::size_t position) {
  return spec.is_reversed ? spec.dimensions - 1 - position : position;
}

/// From one share to the next along each dimension.
Coordinates rank_steps(const ArraySpec& spec) {
  Coordinates steps{};
  for (std::size_t position = spec.dimensions, step = 1; position-- > 0;) {
    const std::size_t d = listed(spec, position);
    steps[d] = std::exchange(step, step * (spec.cuts[d].size() + 1));
  }
  return steps;
}

Bounds share_at(const ArraySpec& spec, const Coordinates& place) {
  Bounds box{.end = spec.shape};
  for (std::size_t d = 0; d < spec.dimensions; ++d) {
    if (place[d] > 0) box.begin[d] = spec.cuts[d][place[d] - 1];
    if (place[d] < spec.cuts[d].size()) box.end[d] = spec.cuts[d][place[d]];
  }
  return box;
}

/// Finds the numbers of shares along the dimensions. Of equally good grids it takes the one that MPI_Dims_create would.
class GridSearch {
 public:
  GridSearch(const ArraySpec& spec, std::size_t ranks) : spec_(spec) { try_from(0, ranks); }
  const Coordinates& best() const { return best_; }

 private:
  /// The shares that are empty, the elements of the cuts, and the sum of the numbers.
  using Cost = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>;

  void try_from(std::size_t position, std::size_t ranks) {
    std::size_t& count = grid_[listed(spec_, position)];
    if (position + 1 == spec_.dimensions) {
      count = ranks;
      return weigh();
    }
    for (count = ranks; count > 0; --count) {
      if (ranks % count == 0) try_from(position + 1, ranks / count);
    }
  }

  void weigh() {
    std::uint64_t filled = 1, surface = 0, sum = 0;
    for (std::size_t d = 0; d < spec_.dimensions; ++d) {
      const std::uint64_t used = std::clamp<std::uint64_t>(spec_.shape[d], 1, grid_[d]);
      Coordinates face = spec_.shape;
      face[d] = used - 1;
      filled *= used;
      surface += volume({.end = face});
      sum += grid_[d];
    }
    const Cost cost{volume({.end = grid_}) - filled, surface, sum};
    if (cost < least_) std::tie(least_, best_) = std::tie(cost, grid_);
  }

  const ArraySpec& spec_;
  Coordinates grid_{1, 1, 1, 1}, best_{};
  Cost least_{~std::uint64_t{0}, 0, 0};
};

}  // namespace

std::string objection_to_cuts(const ArraySpec& spec, int ranks) {
  if (spec.cuts.empty()) return {};
  if (spec.home == Home::cyclic || spec.home == Home::first)
    return "cuts put each share in its rank's domain, so leave out the home";
  std::vector<std::size_t> counts;
  double shares = 1;
  for (std::size_t position = 0; position < spec.dimensions; ++position) {
    const std::size_t d = listed(spec, position);
    const std::vector<std::int64_t> cuts(spec.cuts[d].begin(), spec.cuts[d].end());
    const auto subject = [&] {
      return fmt::format("the cuts {} of dimension {}", cuts, position + (spec.is_reversed ? 1 : 0));
    };
    const auto is_outside = [&](std::size_t cut) { return cut == 0 || cut >= spec.shape[d]; };
    if (std::ranges::any_of(spec.cuts[d], is_outside))
      return fmt::format("{} must lie inside the array, above 0 and below {}; give only the inner edges", subject(),
                         spec.shape[d]);
    if (std::ranges::adjacent_find(cuts, std::greater_equal()) != cuts.end()) return subject() + " must rise";
    shares *= static_cast<double>(counts.emplace_back(cuts.size() + 1));
  }
  if (shares == ranks) return {};
  return fmt::format("the cuts give {} = {} shares, but the group has {} ranks; give each rank one",
                     fmt::join(counts, " x "), shares, ranks);
}

ArraySpec with_cuts(ArraySpec spec, int ranks) {
  if (!spec.cuts.empty()) spec.home = Home::tiled;
  if (spec.home != Home::tiled || !spec.cuts.empty()) return spec;
  const Coordinates grid = GridSearch(spec, ranks).best();
  spec.cuts.resize(spec.dimensions);
  for (std::size_t d = 0; d < spec.dimensions; ++d) {
    const EvenSplit split(spec.shape[d], grid[d]);
    for (std::size_t share = 1; share < grid[d]; ++share) spec.cuts[d].push_back(split.begin(share));
  }
  return spec;
}

Bounds share_of(const ArraySpec& spec, int rank) {
  const Coordinates steps = rank_steps(spec);
  Coordinates place{};
  for (std::size_t d = 0; d < spec.dimensions; ++d) place[d] = rank / steps[d] % (spec.cuts[d].size() + 1);
  return share_at(spec, place);
}

bool is_stored_by_shares(const ArraySpec& spec) {
  return !spec.cuts.empty() &&
         std::any_of(spec.cuts.begin() + 1, spec.cuts.end(), [](auto& cuts) { return !cuts.empty(); });
}

Shares::Shares(const Descriptor& array) : spec_(array.spec), rank_steps_(rank_steps(spec_)), starts_{0} {
  constexpr std::uint64_t cache_line = 64;
  const std::uint64_t unit = divide_up(cache_line, spec_.type.size);
  for (int rank = 0; rank < array.group_size(); ++rank)
    starts_.push_back(starts_.back() + round_up(volume(share_of(spec_, rank)), unit));
}

Coordinates Shares::place_of(const Coordinates& index) const {
  Coordinates place{};
  for (std::size_t d = 0; d < spec_.dimensions; ++d)
    place[d] = std::ranges::upper_bound(spec_.cuts[d], index[d]) - spec_.cuts[d].begin();
  return place;
}

Bounds Shares::box_in(const Coordinates& place) const { return share_at(spec_, place); }

std::uint64_t Shares::offset_of(const Coordinates& index) const {
  const Coordinates place = place_of(index);
  const Bounds share = box_in(place);
  return start_of(place) + distance(share.begin, index, strides_of(extents_of(share)));
}

Coordinates Shares::index_at(std::uint64_t offset) const {
  const auto rank = static_cast<int>(std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1);
  const Bounds share = share_of(spec_, rank);
  Coordinates index = index_in(extents_of(share), offset - starts_[rank]);
  for (std::size_t d = 0; d < 4; ++d) index[d] += share.begin[d];
  return index;
}

}  // namespace plenum::dsm
