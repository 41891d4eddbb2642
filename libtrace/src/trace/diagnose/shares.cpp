#include "trace/diagnose/shares.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "base/even_split.hpp"

namespace plenum::trace {

ShareGrid ShareGrid::even(const ObjectInfo& array, const std::vector<std::uint64_t>& counts) {
  std::vector<Edges> edges(array.shape.size());
  for (std::size_t d = 0; d < edges.size(); ++d) {
    const std::uint64_t count = d < counts.size() ? counts[d] : 1;
    const EvenSplit split(array.shape[d], count);
    for (std::uint64_t share = 0; share <= count; ++share) edges[d].push_back(split.begin(share));
  }
  return {std::move(edges), array.reversed};
}

std::optional<ShareGrid> ShareGrid::of(const ObjectInfo& array, std::size_t members) {
  if (array.shape.empty() || members == 0) return std::nullopt;
  if (array.home == HomePolicy::shares) return even(array, {members});
  std::vector<Edges> edges;
  double shares = 1;
  auto next = array.cuts.begin();
  for (const std::uint64_t extent : array.shape) {
    if (next == array.cuts.end() || *next >= static_cast<std::uint64_t>(array.cuts.end() - next)) return std::nullopt;
    const auto first = next + 1;
    next = first + static_cast<std::ptrdiff_t>(*next);
    Edges& own = edges.emplace_back(1, 0);
    own.insert(own.end(), first, next);
    own.push_back(extent);
    if (!std::ranges::is_sorted(own)) return std::nullopt;
    shares *= static_cast<double>(own.size() - 1);
  }
  return shares == static_cast<double>(members) ? std::optional(ShareGrid(std::move(edges), array.reversed))
                                                : std::nullopt;
}

ShareGrid ShareGrid::tiled(const ObjectInfo& array, std::size_t members) {
  const std::size_t dimensions = array.shape.size();
  std::vector<std::uint64_t> counts(dimensions), best{members};
  std::pair least{std::numeric_limits<double>::max(), std::uint64_t{0}};
  const std::function<void(std::size_t, std::uint64_t)> choose = [&](std::size_t position, std::uint64_t left) {
    if (position == dimensions) {
      std::pair cost{0.0, std::uint64_t{0}};  // the cuts' area over the volume, and then the sum of the counts
      for (std::size_t d = 0; d < dimensions; ++d)
        cost = {cost.first + static_cast<double>(counts[d] - 1) / static_cast<double>(array.shape[d]),
                cost.second + counts[d]};
      cost.first = static_cast<float>(cost.first);  // so that rounding breaks no tie
      if (left == 1 && cost < least) std::tie(least, best) = std::tie(cost, counts);
      return;
    }
    const std::size_t d = array.reversed ? dimensions - 1 - position : position;
    for (counts[d] = std::min(left, array.shape[d]); counts[d] > 0; --counts[d]) {
      if (left % counts[d] == 0) choose(position + 1, left / counts[d]);
      if (position + 1 == dimensions) break;
    }
  };
  choose(0, members);
  return even(array, best);
}

std::size_t ShareGrid::size() const {
  std::size_t shares = 1;
  for (const Edges& edges : edges_) shares *= edges.size() - 1;
  return shares;
}

IndexBox ShareGrid::box_of(std::size_t member) const {
  IndexBox box{edges_.size()};
  for (std::size_t position = edges_.size(); position-- > 0;) {
    const std::size_t d = listed(position), count = edges_[d].size() - 1;
    box.begin[d] = edges_[d][member % count];
    box.end[d] = edges_[d][member % count + 1];
    member /= count;
  }
  return box;
}

std::size_t ShareGrid::member_at(const IndexBox& box) const {
  std::size_t member = 0;
  for (std::size_t position = 0; position < edges_.size(); ++position) {
    const Edges& edges = edges_[listed(position)];
    const auto after = std::upper_bound(edges.begin() + 1, edges.end() - 1, box.begin[listed(position)]);
    member = member * (edges.size() - 1) + (after - edges.begin() - 1);
  }
  return member;
}

std::vector<ShareGrid::Edges> ShareGrid::cuts() const {
  std::vector<Edges> cuts;
  cuts.reserve(edges_.size());
  for (std::size_t position = 0; position < edges_.size(); ++position)
    cuts.emplace_back(edges_[listed(position)].begin() + 1, edges_[listed(position)].end() - 1);
  return cuts;
}

}  // namespace plenum::trace
