#include "trace/query/query.hpp"

#include <utility>

namespace plenum::trace {

void narrow(Summary& summary, const Query& query) {
  std::erase_if(summary.ranks, [&](const RankInfo& info) { return !query.ranks.contains(info.rank); });
  std::erase_if(summary.totals, [&](const Total& total) { return !query.ranks.contains(total.rank); });
  std::vector<ObjectInfo> kept(1);
  std::vector<std::uint32_t> numbers(summary.objects.size(), no_object);
  for (std::size_t i = 1; i < summary.objects.size(); ++i) {
    ObjectInfo& object = summary.objects[i];
    // Only rows refer to sites.
    if (object.type == ObjectType::site || (!object.path.empty() && !path_matches(query.objects, object.path)))
      continue;
    numbers[i] = static_cast<std::uint32_t>(kept.size());
    kept.push_back(std::move(object));
  }
  summary.objects = std::move(kept);
  for (Total& total : summary.totals) total.object = numbers[total.object];
  if (!query.objects.empty())
    std::erase_if(summary.totals, [](const Total& total) { return total.object == no_object; });
}

}  // namespace plenum::trace
