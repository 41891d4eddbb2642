#include "sched/broker/range_set.hpp"

namespace plenum::sched {

bool RangeSet::intersects(Interval part) const {
  const auto next = begins_.upper_bound(part.begin);
  return !part.empty() && next != begins_.end() && next->second < part.end;
}

Intervals RangeSet::gaps(Interval within) const {
  Intervals found;
  for (auto it = begins_.upper_bound(within.begin); it != begins_.end() && it->second < within.end; ++it) {
    if (it->second > within.begin) found.push_back({within.begin, it->second});
    within.begin = it->first;
  }
  if (!within.empty()) found.push_back(within);
  return found;
}

Intervals RangeSet::parts(Interval within) const {
  Intervals found;
  for (auto it = begins_.upper_bound(within.begin); it != begins_.end() && it->second < within.end; ++it)
    found.push_back(overlap(within, {it->second, it->first}));
  return found;
}

void RangeSet::insert(Interval part) {
  if (part.empty()) return;
  auto it = begins_.lower_bound(part.begin);
  while (it != begins_.end() && it->second <= part.end) {
    part = {std::min(part.begin, it->second), std::max(part.end, it->first)};
    size_ -= it->first - it->second;
    it = begins_.erase(it);
  }
  begins_.emplace_hint(it, part.end, part.begin);
  size_ += part.size();
}

void RangeSet::erase(Interval part) {
  if (part.empty()) return;
  for (auto it = begins_.upper_bound(part.begin); it != begins_.end() && it->second < part.end;) {
    size_ -= overlap(part, {it->second, it->first}).size();
    if (it->second < part.begin) begins_.emplace_hint(it, part.begin, it->second);
    if (it->first > part.end) {
      it->second = part.end;
      return;
    }
    it = begins_.erase(it);
  }
}

}  // namespace plenum::sched
