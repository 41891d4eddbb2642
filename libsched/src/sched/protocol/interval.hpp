#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace plenum::sched {

/// The numbers from `begin` up to, but without, `end`.
struct Interval {
  std::uint64_t begin = 0, end = 0;

  std::uint64_t size() const { return end - begin; }
  bool empty() const { return begin >= end; }
  bool contains(std::uint64_t number) const { return begin <= number && number < end; }
  friend bool operator==(const Interval&, const Interval&) = default;
};

using Intervals = std::vector<Interval>;

/// Empty if there is none.
inline Interval overlap(Interval a, Interval b) { return {std::max(a.begin, b.begin), std::min(a.end, b.end)}; }

inline std::uint64_t count(const Intervals& list) {
  std::uint64_t total = 0;
  for (const Interval part : list) total += part.size();
  return total;
}

/// Appends `part`, as a longer last interval if it continues that.
inline void extend(Intervals& list, Interval part) {
  if (!list.empty() && list.back().end == part.begin) {
    list.back().end = part.end;
  } else {
    list.push_back(part);
  }
}

/// Takes `part` out of a list, and keeps the order of the rest.
inline void subtract(Intervals& list, Interval part) {
  for (auto it = list.begin(); it != list.end();) {
    if (overlap(*it, part).empty()) {
      ++it;
      continue;
    }
    const Interval before{it->begin, part.begin};
    it->begin = part.end;
    if (it->empty()) it = list.erase(it);
    if (!before.empty()) it = list.insert(it, before);
  }
}

/// Whether a sorted list holds `number`.
inline bool contains(const Intervals& sorted, std::uint64_t number) {
  const auto found = std::ranges::upper_bound(sorted, number, {}, &Interval::end);
  return found != sorted.end() && found->contains(number);
}

}  // namespace plenum::sched
