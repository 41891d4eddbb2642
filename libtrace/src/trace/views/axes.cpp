#include "trace/views/axes.hpp"

#include <map>
#include <set>

namespace plenum::trace {

std::string rank_label(std::int32_t rank) {
  return is_server(rank) ? "s" + std::to_string(-1 - rank) : std::to_string(rank);
}

RankSlots::RankSlots(const Summary& summary) {
  std::map<std::int32_t, std::int32_t> known;
  for (const RankInfo& info : summary.ranks) known.emplace(info.rank, info.domain);
  for (const Total& total : summary.totals) known.try_emplace(total.rank, is_server(total.rank) ? -1 - total.rank : -1);
  std::set<std::int32_t> domains;
  for (const auto& [rank, domain] : known) {
    ranks_.push_back(rank);
    domain_of_.push_back(domain);
    const RankInfo* info = summary.find_rank(rank);
    threads_.push_back(info != nullptr ? std::max(info->threads, 1U) : 1);
    servers_ += is_server(rank) ? 1 : 0;
    if (!is_server(rank) && domain >= 0) domains.insert(domain);
  }
  domain_of_.push_back(-1);
  domains_ = domains.size();
}

std::size_t RankSlots::search(std::int32_t rank) const {
  const auto found = std::lower_bound(ranks_.begin(), ranks_.end(), rank);
  return found != ranks_.end() && *found == rank ? found - ranks_.begin() : ranks_.size();
}

TimeBins::TimeBins(std::int64_t from_ns, std::int64_t to_ns, std::int64_t width_ns)
    : from_(from_ns),
      to_(std::max(from_ns, to_ns)),
      width_(std::max<std::int64_t>(width_ns, 1)),
      size_(std::max<std::int64_t>(to_ - from_ - 1, 0) / width_ + 1) {}

TimeBins TimeBins::at_most(std::size_t count, std::int64_t from_ns, std::int64_t to_ns) {
  const std::int64_t least = (to_ns - from_ns - 1) / static_cast<std::int64_t>(count) + 1;
  std::int64_t decade = 1;
  while (decade <= least / 10) decade *= 10;
  for (const std::int64_t digit : {1, 2, 5}) {
    if (digit * decade >= least) return {from_ns, to_ns, digit * decade};
  }
  return {from_ns, to_ns, 10 * decade};
}

}  // namespace plenum::trace
