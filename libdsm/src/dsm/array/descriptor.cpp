#include "dsm/array/descriptor.hpp"

#include "base/corrupt.hpp"
#include "dsm/array/geometry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <unordered_set>
#include <utility>

namespace plenum::dsm {

std::vector<Stretch> stretches_of(const Job& job, const std::vector<int>& members) {
  std::vector<Stretch> stretches;
  int end = 0;
  for (const int rank : members) {
    const int domain = job.seats.at(rank).domain;
    if (stretches.empty() || stretches.back().domain != domain) stretches.push_back({0, domain});
    stretches.back().end = ++end;
  }
  return stretches;
}

std::vector<int> all_ranks(const Job& job) {
  std::vector<int> ranks(job.seats.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

std::vector<int> domains_of(const std::vector<Stretch>& stretches) {
  std::vector<int> domains;
  std::unordered_set<int> seen;
  for (const Stretch& stretch : stretches) {
    if (seen.insert(stretch.domain).second) domains.push_back(stretch.domain);
  }
  return domains;
}

void Descriptor::check() const {
  if (id == 0) return;
  require(spec.type.scalar <= detail::Scalar::serialised && spec.dimensions <= spec.shape.size() &&
              spec.cuts.size() == (spec.home == Home::tiled ? spec.dimensions : 0),
          "an object has no such type or layout");
  int end = 0;
  for (const Stretch& stretch : stretches)
    require(std::exchange(end, stretch.end) < stretch.end, "a group is out of order");
  require(end > 0, "an object has no group");
  double shares = 1;
  for (std::size_t d = 0; d < spec.cuts.size(); ++d) {
    const auto& cuts = spec.cuts[d];
    require(std::ranges::is_sorted(cuts) && (cuts.empty() || cuts.back() <= spec.shape[d]), "cuts are out of order");
    shares *= static_cast<double>(cuts.size() + 1);
  }
  require(spec.home != Home::tiled || (spec.dimensions > 0 && shares == end), "cuts do not fit their group");
}

std::string describe(ObjectKind kind) {
  return std::array{"array", "variable", "mutex"}[static_cast<std::size_t>(kind)];
}

std::string describe(const Descriptor& object) { return fmt::format("{} '{}'", describe(object.kind), object.path); }

std::string describe(const detail::Coordinates& point, std::size_t dimensions) {
  return fmt::format("{}", std::vector<std::int64_t>(point.begin(), point.begin() + dimensions));
}

trace::ObjectInfo trace_info(const Descriptor& object) {
  using trace::ObjectType;
  trace::ObjectInfo info{.type = std::array{ObjectType::array, ObjectType::variable,
                                            ObjectType::mutex}[static_cast<std::size_t>(object.kind)],
                         .id = object.id,
                         .path = object.path,
                         .group = object.group,
                         .element_bytes = object.spec.type.size};
  if (object.kind == ObjectKind::array) {
    const detail::Coordinates block = block_shape(object.spec);
    info.shape.assign(object.spec.shape.begin(), object.spec.shape.begin() + object.spec.dimensions);
    info.reversed = object.spec.is_reversed;
    if (object.spec.home == Home::tiled) {
      for (const std::vector<std::size_t>& edges : object.spec.cuts) {
        info.cuts.push_back(edges.size());
        info.cuts.insert(info.cuts.end(), edges.begin(), edges.end());
      }
      info.home = trace::HomePolicy::tiled;
      return info;
    }
    info.block.assign(block.begin(), block.begin() + object.spec.dimensions);
    info.home =
        is_cut_by_shares(object.spec) ? trace::HomePolicy::shares : static_cast<trace::HomePolicy>(object.spec.home);
  }
  return info;
}

}  // namespace plenum::dsm
