#include "trace/model/summary.hpp"

#include <algorithm>

namespace plenum::trace {

std::uint64_t Summary::events() const {
  std::uint64_t total = 0;
  for (const Total& entry : totals) total += entry.count;
  return total;
}

const RankInfo* Summary::find_rank(std::int32_t rank) const {
  const auto found = std::lower_bound(ranks.begin(), ranks.end(), rank,
                                      [](const RankInfo& info, std::int32_t r) { return info.rank < r; });
  return found != ranks.end() && found->rank == rank ? &*found : nullptr;
}

}  // namespace plenum::trace
